"""Users' arrays, frames and files in; clean arrays out. Every check of the data lives here."""
