"""Checksums within files, which tell the product's own from a user's, and from those edited since."""

import hashlib
import re
import zlib

from splash_sim.core.files import FORMAT_VERSION

_SEAL = b"# Written by splash-sim, which will not replace it once it is edited. Checksum "
_PICTURE_NOTE = re.compile(rb"Drawn by splash-sim, format_version \d+, checksum ([0-9a-f]{12})")


def sealed(toml: str) -> bytes:
    """TOML with a last line from which `is_sealed` can tell whether anyone has edited it."""
    body = toml.encode()
    return body + _SEAL + _checksum(body) + b"\n"


def is_sealed(content: bytes) -> bool:
    body, found, checksum = content.replace(b"\r\n", b"\n").rpartition(_SEAL)
    return bool(found) and checksum.strip() == _checksum(body)


def sealed_picture(picture: bytes) -> bytes:
    """A PNG, GIF, PDF or SVG file with a comment that gives its format version and its checksum."""
    note = b"Drawn by splash-sim, format_version %d, checksum %b" % (FORMAT_VERSION, _checksum(picture))
    comment, ending = _comment(picture, note)
    at = picture.rindex(ending)
    return picture[:at] + comment + picture[at:]


def is_sealed_picture(content: bytes) -> bool:
    if content.startswith(b"<"):  # Git may have changed the line ends of an SVG file
        content = content.replace(b"\r\n", b"\n")
    if (note := _PICTURE_NOTE.search(content)) is None:
        return False
    return _checksum(content.replace(_comment(content, note[0])[0], b"", 1)) == note[1]


def _comment(picture: bytes, note: bytes) -> tuple[bytes, bytes]:
    """`note` as a comment in the picture's format, and the ending that it goes before."""
    if picture.startswith(b"\x89PNG"):
        chunk = b"tEXtComment\0" + note
        return (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4), b"\0\0\0\0IEND"
    if picture.startswith(b"GIF"):
        return b"!\xfe%c%b\0" % (len(note), note), b";"
    if picture.startswith(b"%PDF"):
        return b"%% %b\n" % note, b"startxref"
    return b"<!-- %b -->\n" % note, b"</svg>"


def _checksum(body: bytes) -> bytes:
    return hashlib.sha256(body).hexdigest()[:12].encode()
