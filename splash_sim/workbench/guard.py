"""Which requests the server answers. Viser itself would obey any site that is open in the same browser."""

from collections.abc import Sequence

ADDRESS = "127.0.0.1"
_NAMES = (ADDRESS, "localhost")
# A notebook on this machine may hold the page in a frame. Another site could steer clicks onto it.
_FRAMED_BY = "http://127.0.0.1:* http://localhost:* vscode-webview: vscode-file:"


def refusal(hosts: Sequence[str], origins: Sequence[str], port: int, *, upgrade: bool) -> str | None:
    """Why a request with these Host and Origin headers is refused, or None if it is not.

    Host catches a site whose own name has been pointed at 127.0.0.1, for which the two headers agree.
    """
    own = [f"{name}:{port}" for name in _NAMES] + (list(_NAMES) if port == 80 else [])
    if len(hosts) != 1 or hosts[0].lower() not in own:
        return f"The workbench answers only at http://{ADDRESS}:{port}"
    if (origins or upgrade) and [origin.lower() for origin in origins] != [f"http://{hosts[0].lower()}"]:
        return "The workbench obeys only its own page"
    return None


def page_policy(host: str) -> str:
    """The content security policy under which the page can reach nothing but its own server."""
    return (
        "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; "
        f"connect-src 'self' ws://{host} data: blob:; form-action 'none'; frame-ancestors {_FRAMED_BY}"
    )


# A review holds users' names. In a sandbox it has an origin of its own, so it cannot drive the workbench.
REVIEW_POLICY = f"sandbox; default-src data: 'unsafe-inline'; frame-ancestors {_FRAMED_BY}"
