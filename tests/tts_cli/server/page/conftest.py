import pytest

from tests.support.browser import chromium, resize
from tests.support.http import active
from tests.support.page import Page, studio_server
from tests.support.processes import until


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with studio_server(tmp_path_factory.mktemp("studio")) as server:
        yield server


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, server):
    resize(browser, 1200, 900)
    page = Page(browser, server)
    until(lambda: page.controls)
    yield page
    browser.execute_script("sessionStorage.clear()")
    server.gate.touch()
    until(lambda: not active(server))
    server.gate.unlink()
