"""Who a run belongs to. Starting the server needs this, and should not wait for what a run imports."""

import hashlib


def owner_of(token: str) -> str:
    """The store keeps only a digest of a visitor's cookie, so reading it gives nobody their rights."""
    return hashlib.sha256(token.encode()).hexdigest()
