"""The calculator page and its JSON API, served on this machine alone."""

from rocsolid.web.server import serve

__all__ = ["serve"]
