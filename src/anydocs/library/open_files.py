"""Room for one open file a source. macOS starts a process with a limit of 256, which the process may raise."""

import sys

_OTHER_FILES = 32  # pipes, sockets, locks and downloads
_COMFORTABLE = 10_240  # the most that every version of macOS grants (its OPEN_MAX)


def make_room_for_indexes() -> int:
    """Raises the process's limit as far as is useful, and returns how many indexes may be open at once."""
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    limit, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    if limit == resource.RLIM_INFINITY:
        return sys.maxsize
    wanted = _COMFORTABLE if ceiling == resource.RLIM_INFINITY else min(_COMFORTABLE, ceiling)
    if limit < wanted:
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))
        except (OSError, ValueError):  # a sandbox may forbid it
            return limit - _OTHER_FILES
    return max(limit, wanted) - _OTHER_FILES
