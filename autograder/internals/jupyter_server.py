"""What we rely on in Jupyter Server beyond its documented interface."""

import re

from jupyter_server.auth.identity import IdentityProvider, User


def is_anonymous(provider: IdentityProvider, user: User) -> bool:
    """Did a shared token or password let this user in? Jupyter then makes a random username up."""
    has_own_log_in = type(provider).get_user is not IdentityProvider.get_user
    return not has_own_log_in and bool(re.fullmatch("[0-9a-f]{32}", user.username))
