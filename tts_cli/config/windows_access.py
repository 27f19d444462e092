"""Windows' form of mode 700 and of a file's owner, for which the standard library has no calls."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from ctypes import byref, c_void_p, wintypes
from functools import cache
from pathlib import Path
from typing import Any

assert sys.platform == "win32"
advapi32 = ctypes.WinDLL("advapi32", use_last_error=True)
kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
OWN_TOKEN = c_void_p(-4)  # GetCurrentProcessToken()
TOKEN_USER = SDDL_REVISION = SE_FILE_OBJECT = OWNER_SECURITY_INFORMATION = 1


class SecurityAttributes(ctypes.Structure):
    _fields_ = (("length", wintypes.DWORD), ("descriptor", c_void_p), ("is_inherited", wintypes.BOOL))


def _check(succeeded: int) -> None:
    if not succeeded:
        raise ctypes.WinError(ctypes.get_last_error())


def _sid_text(sid: c_void_p) -> str:
    text = wintypes.LPWSTR()
    _check(advapi32.ConvertSidToStringSidW(sid, byref(text)))
    try:
        return text.value or ""
    finally:
        kernel32.LocalFree(text)


@cache
def user() -> str:
    """The SID, which is the same in a terminal that runs as administrator."""
    found = (c_void_p * 32)()  # it begins with a pointer to the SID, which follows
    size = wintypes.DWORD(ctypes.sizeof(found))
    _check(advapi32.GetTokenInformation(OWN_TOKEN, TOKEN_USER, found, size, byref(size)))
    return _sid_text(c_void_p(found[0]))


@contextmanager
def security_attributes(sddl: str) -> Iterator[int]:
    """Their address."""
    descriptor = c_void_p()
    convert = advapi32.ConvertStringSecurityDescriptorToSecurityDescriptorW
    _check(convert(sddl, SDDL_REVISION, byref(descriptor), None))
    try:
        attributes = SecurityAttributes(ctypes.sizeof(SecurityAttributes), descriptor, False)
        yield ctypes.addressof(attributes)
    finally:
        kernel32.LocalFree(descriptor)


def private() -> AbstractContextManager[int]:
    """This user owns it, and alone has access to it and to what is made inside it."""
    return security_attributes(f"O:{user()}D:P(A;OICI;FA;;;{user()})")


def make_private_folder(path: Path) -> None:
    """Unless it exists."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with private() as attributes:
        _check(kernel32.CreateDirectoryW(str(path), c_void_p(attributes)) or path.is_dir())


def owns_handle(handle: int) -> bool:
    return _owns(advapi32.GetSecurityInfo, c_void_p(handle))


def owns_path(path: Path) -> bool:
    return _owns(advapi32.GetNamedSecurityInfoW, str(path))


def _owns(get_security: Any, target: object) -> bool:
    owner, descriptor = c_void_p(), c_void_p()
    wanted = SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION
    if get_security(target, *wanted, byref(owner), None, None, None, byref(descriptor)):
        return False
    try:
        return bool(owner) and _sid_text(owner) == user()
    finally:
        kernel32.LocalFree(descriptor)
