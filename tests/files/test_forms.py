"""Each form of a file gives the values that were written, or a message that names the cause."""

import pytest

from rocsolid import InputError
from rocsolid.inputs.files import Upload, open_table

LABELS = [1, 0, 1, 1, 0, 0]
SCORES = [0.9, 0.8, 0.7, 0.6, 0.55, 0.4]
ROWS = "".join(f"{label},{score}\n" for label, score in zip(LABELS, SCORES, strict=True))
# Enough rows that what follows them is not seen in the file's head.
MANY = 50_000
FILLER = "1,0.25\n0,0.125\n" * (MANY // 2)


def table(text, **options):
    return open_table(Upload("t.csv", text.encode() if isinstance(text, str) else text), **options)


def column(cells, *, as_label=False, separator="\t"):
    rows = [f"{n}{separator}{cell}\n" for n, cell in enumerate(cells, 5)]
    opened = table(f"n{separator}x\n" + "".join(rows))
    frame = opened.read([], ["x"]) if as_label else opened.read(["x"], [])
    return frame["x"].to_list()


@pytest.mark.parametrize(
    "above",
    [
        "label,score\n",
        "Validation run, March\nlabel,score\n",
        "Validation run\n\n\nlabel,score\n",
        "sep=,\nlabel,score\n",
        "Exported by,Lab 4\nRows,600\n\nlabel,score\n",
        "# made by train.py\n# label,score\n",
        "Truth,Model\nlabel,score\n",
        "```csv\nlabel,score\n",
        '"A title\non two lines"\nlabel,score\n',
    ],
)
def test_the_header_is_found_below_titles(above):
    opened = table(above + ROWS)
    assert opened.columns == ["label", "score"]
    assert opened.read(["score"], ["label"]).to_dict(as_series=False) == {
        "score": SCORES,
        "label": LABELS,
    }
    assert opened.locate(0) == f"line {above.count(chr(10)) + 1}"


@pytest.mark.parametrize("header", ["label,score\n", ""])
@pytest.mark.parametrize("first", ["yes,<0.01", "yes,pending"])
def test_a_bad_first_row_is_not_taken_for_a_header(header, first):
    opened = table(f"{header}{first}\nno,0.8\nyes,0.7\nno,0.1\nyes,0.3\n")
    with pytest.raises(InputError, match=f"on line {1 + bool(header)}, which is not a number"):
        opened.read([opened.resolve(2)], [opened.resolve(1)])


def test_a_first_row_of_words_does_not_replace_the_header():
    assert table("sick,crp,il6\nyes,ND,ND\nno,1,2\nyes,3,4\nno,5,6\n").head.height == 4
    assert table("sick,crp\n-,%\n1,2\n0,1\n1,3\n").columns == ["sick", "crp"]
    assert table("sick,crp\nyes,\nno,\nyes,\n").head.height == 3
    assert table("id,kind,llr\na,target,2.5\nb,other,1.5\nc,other,0.5\n").head.height == 3


def test_numbered_columns_are_a_header_beside_a_familiar_name():
    assert table("label,0,1,2\n0,.5,.3,.2\n1,0,1,0\n2,.1,.1,.8\n").columns == [
        "label",
        "0",
        "1",
        "2",
    ]
    assert table(",0,1\n0,1,0.9\n1,0,0.8\n2,1,0.1\n").columns == ["column 1", "0", "1"]


def test_a_first_row_that_may_be_pandas_header_needs_a_word_from_the_user():
    with pytest.raises(InputError, match=r"header=True.*header=False"):
        table("0,1\n" + ROWS)
    assert table("0,1\n" + ROWS, header=True).head.height == 6
    assert table("0,1\n" + ROWS, header=False).head.height == 7


def test_blank_repeated_and_pattern_like_names_can_all_be_read():
    opened = table("a,,a,*,^a.*$\n1,2,3,4,5\n6,7,8,9,10\n")
    assert opened.columns == ["a", "column 2", "a (column 3)", "*", "^a.*$"]
    assert opened.read(opened.columns[2:], []).rows() == [(3, 4, 5), (8, 9, 10)]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["0,9", "1,234", "-2,5e-3"], [0.9, 1.234, -0.0025]),
        (["1,234.5", "1,234", "0.5"], [1234.5, 1234, 0.5]),
        (["1.234,5", "1.234", "7"], [1234.5, 1234, 7]),
        (["1 234", "1'000'000", "\u22123"], [1234, 1000000, -3]),
        (["7%", "57 %", "0,1%", "0.25"], [0.07, 0.57, 0.001, 0.25]),
        (["inf", "-Inf", "1e-320"], [float("inf"), float("-inf"), 1e-320]),
        (["1", "", "NA", "n/a", "NaN", "null", "#N/A", "2", "3"], [1, *[None] * 6, 2, 3]),
        (["TRUE", "false"], [1, 0]),
        (["9007199254740993", "9007199254740992"], [2**53 + 1, 2**53]),
        (["18446744073709551615", "1"], [2**64 - 1, 1]),
        (["0.1000000000000000055", "0.30000000000000004"], [0.1, 0.1 + 0.2]),
    ],
)
def test_numbers_keep_their_value_in_any_spelling(cells, values):
    assert column(cells) == values


@pytest.mark.parametrize(
    ("cells", "separator", "message"),
    [
        (["1,234", "950"], "\t", "'1,234' on line 2, where the mark may be"),
        (["950", "1.234"], ";", "'1.234' on line 3, where the mark may be"),
        (["90%", "80"], "\t", "'80' on line 3, while other cells are percentages"),
        (["1", "2", "#DIV/0!"], "\t", "'#DIV/0!' on line 4, which is not a number"),
        (["1", "2", "\x1b[31m"], "\t", r"'\\x1b\[31m' on line 4"),
        (["9007199254740993", "9007199254740992", "0.5"], "\t", "ties of its integers"),
    ],
)
def test_numbers_in_doubt_are_refused(cells, separator, message):
    with pytest.raises(InputError, match=message):
        column(cells, separator=separator)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.0", "0", "NA", "1,00"], [1, 0, None, 1]),
        (["007", "7", " 7 "], ["007", "7", "7"]),
        (["1.1", "1.10"], ["1.1", "1.10"]),
        (["True", "FALSE", "None"], [True, False, None]),
        (["fraud", "legit", "NA"], ["fraud", "legit", None]),
        (["None", "Mild", "Severe"], ["None", "Mild", "Severe"]),
        (["EU", "NA", "APAC"], ["EU", "NA", "APAC"]),
        (["YES", "NA", "NO"], ["YES", None, "NO"]),
        (["e\u0301", "\xe9", "a"], ["\xe9", "\xe9", "a"]),
    ],
)
def test_labels_that_differ_stay_apart_and_no_others(cells, values):
    assert column(cells, as_label=True) == values


@pytest.mark.parametrize(
    ("tail", "last"),
    [
        ("\n\n  \n,\n1,0.5\n\n", (0.5, 1)),
        ('1,"0,5"\n', (0.5, 1)),
        ("1 , 0.5 \n", (0.5, 1)),
        ("1.0,50%\n", (0.5, 1)),
        ("1,0.5,,\n", (0.5, 1)),
        ("1,NA\n", (None, 1)),
        ("NA,NA\n", (None, None)),
        ("1\n", (None, 1)),
        ("1,0.5\r", (0.5, 1)),
    ],
)
def test_a_surprise_deep_in_a_file_is_read_like_one_at_the_top(tail, last):
    opened = table("label,score\n" + FILLER + tail)
    frame = opened.read(["score"], ["label"])
    assert frame.height == MANY + 1
    assert frame.row(-1) == last
    assert frame.row(0) == (0.25, 1)


@pytest.mark.parametrize(
    ("tail", "message"),
    [
        ("1,<0.01,a\n", "'<0.01' on line 50,003, which is not a number"),
        ("1,0,9,a\n", "Line 50,003 of 't.csv' has 4 cells, but the table has 3 columns"),
        ('1,0.5,"a\n0,0.5,b\n', "Line 50,003 of 't.csv' opens a quote"),
        ("label,score,note\n", "on line 50,003, so the header comes again"),
    ],
)
def test_a_fault_deep_in_a_file_is_reported_with_its_line(tail, message):
    text = "label,score,note\n\n" + FILLER.replace("\n", ",x\n") + tail
    with pytest.raises(InputError, match=message):
        table(text).read(["score"], ["label"])


def test_integers_that_turn_into_decimals_are_read_as_decimals():
    opened = table("label,score\n" + "1,3\n0,2\n" * 600_000 + "1,2.5\n")
    assert opened.read(["score"], ["label"])["score"][-3:].to_list() == [3, 2, 2.5]
    batches = list(opened.batches(["score"], ["label"], rows=500_000))
    assert len(batches) > 1
    assert {str(batch["score"].dtype) for batch in batches} == {"Float64"}


def test_large_integers_deep_in_a_column_of_decimals_are_not_tied():
    text = "label,score\n" + FILLER + "1,9007199254740993\n0,9007199254740992\n"
    with pytest.raises(InputError, match="ties of its integers"):
        table(text).read(["score"], ["label"])


def test_an_inch_mark_swallows_no_rows():
    text = "label,score,part\n" + FILLER.replace("\n", ",x\n") + '1,0.5,5" pipe\n0,0.4,6" pipe\n'
    assert table(text).read(["score"], ["label"])["score"][-2:].to_list() == [0.5, 0.4]


def test_another_encoding_deep_in_a_file_matters_only_in_the_columns_read():
    text = "label,score,site\n" + FILLER.replace("\n", ",x\n") + "1,0.5,K\xf6ln\n"
    opened = table(text.encode("cp1252"))
    assert opened.read(["score"], ["label"]).height == MANY + 1
    with pytest.raises(InputError, match=r"line 50,002.*Save it as UTF-8"):
        opened.read(["score"], ["label", "site"])


def test_a_column_of_decimal_commas_may_turn_to_thousands():
    opened = table("label;score\n" + "1;0,25\n" * MANY + "0;1.234\n")
    assert opened.read(["score"], ["label"])["score"][-2:].to_list() == [0.25, 1234]


def test_an_unquoted_decimal_comma_is_not_cut_to_its_whole_part():
    with pytest.raises(InputError, match=r"Line 50,002 .* 3 cells"):
        table("label,score\n" + FILLER + "1,0,9\n").read(["score"], ["label"])
    with pytest.raises(InputError, match=r"Line 2 .* 4 cells.*decimal comma"):
        table("id,label,score\n1,1,0,9\n2,0,1,8\n3,1,2,7\n")


def test_a_gap_between_spaces_does_not_shift_the_cells():
    with pytest.raises(InputError, match=r"Line 3 .* write a missing value as NA"):
        table("label age score\n1     50  0.9\n0         0.8\n1     61  0.7\n0     40  0.1\n")


def test_totals_that_look_like_a_case_are_refused_unless_filtered_out():
    text = "id,label,score\na,1,0.9\nb,0,0.8\nc,0,0.7\nTotal,1,2.4\n"
    with pytest.raises(InputError, match="line 5 holds totals"):
        table(text).read(["score"], ["label"])
    assert table(text, where="id <> 'Total'").read(["score"], ["label"]).height == 3


def test_lines_are_counted_past_blank_rows_and_quoted_line_breaks():
    opened = table('label,score,note\n1,0.9,"a\nb"\n\n0,0.8,c\n1,0.7,d\n', where="score < 0.85")
    assert [opened.locate(0), opened.locate(1)] == ["line 5", "line 6"]


@pytest.mark.parametrize("filler", ["", "1,0.1,9,x,false\n" * 30_000])
@pytest.mark.parametrize(
    ("where", "scores"),
    [
        ("AGE >= 50", [0.8]),
        ("\"site name\" = 'north' AND age < 50", [0.9]),
        ("flag", [0.9]),
        ("label = 0 OR age IS NULL", [0.8, 0.7]),
    ],
)
def test_where_filters_on_typed_columns(filler, where, scores):
    text = "label,score,age,site name,flag\n1,0.9,10,north,true\n0,0.8,100,north,false\n"
    opened = table(text + filler + "1,0.7,NA,south,false\n", where=where)
    assert opened.read(["score"], ["label"])["score"].to_list() == scores


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("score >", "takes a SQL condition"),
        ("score", "takes a SQL condition"),
        ("label = 'a'", "takes a SQL condition"),
        ("scor > 1", "Did you mean 'score'"),
        ("score > 1", "keeps no rows"),
    ],
)
def test_a_bad_condition_is_explained(where, message):
    with pytest.raises(InputError, match=message):
        table("label,score\n" + ROWS, where=where).read(["score"], ["label"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no rows"),
        (b"\n \n", "no rows"),
        (b"1," * (9 << 20), "line past the limit of 8 MB"),
        (b"1," * 60_000 + b"1\n", "past the limit of 50,000"),
        (b"%PDF-1.7", "is a PDF"),
        (b"PAR1\x15 cut short", "cannot be read as Parquet"),
        (b"PK\x03\x04 cut short", "cannot be read as a workbook"),
        (b'{"a": 1}\n{"a": \n', "Line 2 .* not a whole JSON object"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_table_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        table(content)


def test_a_line_past_the_limit_is_refused_wherever_it_is():
    with pytest.raises(InputError, match="line past the limit of 8 MB"):
        table("label,score\n" + FILLER * 8 + "1," + "9" * (9 << 20) + "\n" + FILLER)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("rows", [1, 30_001])
@pytest.mark.parametrize("word", ["\xe9", "5\u20ac", "K\xf6ln"])
def test_accents_survive_in_short_and_long_files(encoding, rows, word):
    opened = table(("label,score,site\n" + f"1,0.5,{word}\n0,0.4,a\n" * rows).encode(encoding))
    assert opened.read([], ["label", "site"]).rows() == [(1, word), (0, "a")] * rows


@pytest.mark.parametrize("rows", [0, MANY])
def test_stray_quotes_in_unquoted_tabs_swallow_no_rows(rows):
    start = "label\tscore\ttext\n" + "1\t0.25\tx\n" * (rows + 3)
    with pytest.raises(InputError, match=f"Line {rows + 5:,} .* opens a quote"):
        table(start + '1\t0.5\t"Well\n0\t0.4\tx\n0\t0.3\tit ends"\n').read(["score"], ["label"])
    quoted = table(start + '1\t0.5\t"two\nlines"\n0\t0.4\t"a ""b"""\n')
    assert quoted.read(["score"], ["label"])["score"][-3:].to_list() == [0.25, 0.5, 0.4]


@pytest.mark.parametrize("note", ["x", '"a, b"', '"a\nb"'])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_lines_are_counted_in_a_large_file(note, end):
    text = "Title\n\nlabel,score,note\n" + FILLER.replace("\n", ",x\n") + f"\n1,0.5,{note}\n\n"
    line = text.count("\n") + 1
    assert table((text + "0,0.5,x\n").replace("\n", end)).locate(MANY + 1) == f"line {line:,}"


@pytest.mark.parametrize("rows", [10, MANY])
@pytest.mark.parametrize(
    "ending",
    ["Grand Total,1,{total}", "Average,0,0.19\n,,", "All,0,0.1875", "\nMean,0,0.188\nMax,1,0.25"],
)
def test_closing_summaries_are_refused_in_files_of_any_size(rows, ending):
    cases = "".join(f"p{n},1,0.25\nq{n},0,0.125\n" for n in range(rows // 2))
    text = f"id,label,score\n{cases}{ending.format(total=rows * 0.1875)}\n"
    with pytest.raises(InputError, match="holds totals or averages"):
        table(text).read(["score"], ["label"])
    with pytest.raises(InputError, match="holds totals or averages"):
        next(table(text).batches(["score"], ["label"]))
    assert table(text, where="id ~ '^[pq]'").read(["score"], ["label"]).height == rows


def test_a_case_that_is_called_average_is_kept():
    rated = "rating,label,score\naverage,1,0.9\ngood,0,0.1\npoor,0,0.5\naverage,1,0.5\n"
    named = "name,label,score\nAnn,1,0.9\nBo,0,0.1\nCy,0,0.5\nMax,1,0.8\n"
    assert [table(text).read(["score"], ["label"]).height for text in (rated, named)] == [4, 4]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("label == 1 & score > 0", "AND or OR"),
        ("0.5 < score < 0.8", "two things at a time"),
        ("label = 1 score", "left over"),
        ("score != NULL", "IS NULL"),
        ("day < '2024-01-01'", "'12/5/2023' on line 2, which would be compared as text"),
        ("50 > AGE", "'>89' on line 4, which is not a number"),
    ],
)
def test_a_condition_that_would_keep_other_rows_than_meant_is_refused(where, message):
    text = "label,score,day,age\n1,0.9,12/5/2023,9\n0,0.7,3/1/2024,60\n1,0.6,3/2/2024,>89\n"
    with pytest.raises(InputError, match=message):
        table(text, where=where).read(["score"], ["label"])


@pytest.mark.parametrize(
    ("where", "scores"),
    [("month <= 9", [0.9]), ("month = '09'", [0.9]), ("note = 'a < b < c & d'", [0.7])],
)
def test_codes_are_ordered_as_numbers_and_matched_as_text(where, scores):
    text = "label,score,month,note\n1,0.9,09,x\n0,0.7,10,a < b < c & d\n0,0.6,11,x\n"
    assert table(text, where=where).read(["score"], ["label"])["score"].to_list() == scores


@pytest.mark.parametrize("tail", ["", "1,NA\n", "\n1,0.5\n", "1,50%\n", "2,0.5\n"])
def test_batches_hold_the_rows_of_one_reading(tail):
    opened = table("label,score\n" + FILLER + tail)
    batches = opened.batches(["score"], ["label"], rows=9000)
    rows = [row for batch in batches for row in batch.rows()]
    assert len(rows) == MANY + bool(tail)
    assert rows == opened.read(["score"], ["label"]).rows()


@pytest.mark.parametrize("separator", ["\t", ";"])
def test_a_very_long_header_does_not_decide_the_separator_alone(separator):
    names = [f"gene {n} (log, scaled)" for n in range(3000)]
    rows = [names, *[[f"{n / 7:.3f}"] * 3000 for n in range(1, 7)]]
    assert table("".join(separator.join(row) + "\n" for row in rows)).columns == names


@pytest.mark.parametrize("separator", ["\t", ";", "|", " "])
def test_cells_in_single_and_double_quotes_do_not_hide_the_separator(separator):
    rows = [["label", "score", "json", "code", "tags"]]
    rows += [[str(n % 2), f"0.{n}", f'"{{""a"":{n}}}"', "'a'", "a,b"] for n in range(1, 5)]
    opened = table("".join(separator.join(row) + "\n" for row in rows))
    assert opened.read(["score"], ["label"]).rows() == [(0.1, 1), (0.2, 0), (0.3, 1), (0.4, 0)]


@pytest.mark.parametrize("rows", [2, MANY])
def test_a_row_that_may_lack_a_middle_cell_is_refused(rows):
    text = "label,score,age\n" + "1,0.25,61\n0,0.125,47\n" * (rows // 2)
    with pytest.raises(InputError, match=f"Line {rows + 2:,} .* has 2 cells.*empty cell"):
        table(text + "1,58\n").read(["score"], ["label"])
    assert table(text + "1,0.5,\n").read(["score"], ["label"]).row(-1) == (0.5, 1)
    assert table(text + "1,0.5\n").read(["age"], ["label"]).row(-1) == (None, 1)


def test_a_closing_note_may_be_left_off():
    opened = table("label,score,note\n1,0.9,retested\n0,0.8\n")
    assert opened.read(["score"], ["label"])["score"].to_list() == [0.9, 0.8]
