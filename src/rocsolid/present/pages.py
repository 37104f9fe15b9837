"""The HTML of the report, and the parts of it that the calculator page shares."""

import base64
import hashlib
import json
import re
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rocsolid.present.export import json_chunks

ASSETS = Path(__file__).with_name("assets")
_MODULES = "dom.js", "charts.js", "operating.js", "results.js", "report.js"


def plotly_script() -> Path:
    """Find plotly.js in the installed package, without importing that."""
    spec = find_spec("plotly")
    assert spec is not None
    assert spec.origin is not None
    return Path(spec.origin).parent / "package_data" / "plotly.min.js"


def templates(*folders: Path) -> Environment:
    loader = FileSystemLoader([*folders, ASSETS])
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined)


def report_html(
    title: str,
    about: Sequence[tuple[str, str]],
    record: Sequence[tuple[str, str]],
    methods: str,
    plain: str,
    data: dict[str, Any],
) -> str:
    """Return a page that loads nothing, and runs no script but its own two."""
    # One file cannot import another, so the modules are joined in the order of their imports.
    joined = "".join((ASSETS / name).read_text("utf-8") for name in _MODULES)
    scripts = plotly_script().read_text("utf-8"), re.sub(r"(?m)^import .*\n", "", joined)
    compact = json.dumps(json.loads("".join(json_chunks(data))), separators=(",", ":"))
    digests = (base64.b64encode(hashlib.sha256(s.encode()).digest()).decode() for s in scripts)
    allowed = " ".join(f"'sha256-{digest}'" for digest in digests)
    return (
        templates()
        .get_template("report.html")
        .render(
            title=title,
            about=about,
            record=record,
            methods=methods,
            plain=plain,
            policy=f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; "
            "img-src data:; base-uri 'none'; form-action 'none'",
            style=(ASSETS / "results.css").read_text("utf-8"),
            data=compact.replace("<", "\\u003c"),
            plotly=scripts[0],
            script=scripts[1],
        )
    )
