"""What the search sees through each framework. They come from the environment `frameworks`."""

import sysconfig
from pathlib import Path

import pytest

ENVIRONMENT = Path(__file__).parents[4] / ".tools" / "frameworks"


@pytest.fixture
def search_in(amplify, monkeypatch):
    """Only the search's forks import the frameworks, so this process stays free of them."""
    monkeypatch.syspath_prepend(sysconfig.get_path("purelib", vars={"base": ENVIRONMENT}))

    def start(*arguments, **options):
        search = amplify(*arguments, **options)

        def body(old, new):
            witness = search(old, new)
            assert witness["outcome"] == "found", witness
            return witness["example"]["body"]

        return body

    return start


def test_arrays_and_frames_are_compared_by_value(search_in):
    source = """
    import numpy as np
    import pandas as pd

    def shift(x):
        return np.array([x, x]) + 0.5

    def turned(x):
        return np.cos([0, x * np.pi])

    def clipped(x):
        if hasattr(x, "shape"):
            x[x < 0.25] = 0.0
        return x

    def table(x):
        return pd.DataFrame({"count": [x * 2]})
    """
    tests = """
    import numpy as np
    from shop import clipped, shift, table, turned

    def test_both():
        assert shift(3.0).shape == (2,)
        assert clipped(2.0)
        assert len(table(3)) == 1
        assert len(turned(0.5)) == 2
    """
    body = search_in(source, tests)
    assert "clipped(np.array([2.0, 0.0]))" in body("= 0.0", "= 1.0")
    assert "np.testing.assert_allclose(shift(3.0), [3.5, 3.5])" in body("+ 0.5", "- 0.5")
    assert "(turned(0.5), [1.0, 0.0], atol=1e-12)" in body("x * np.pi", "x / np.pi")
    assert '["count"].tolist() == [6]' in body("x * 2", "x * 3")


def test_flask_and_click_are_seen_through_their_clients(search_in):
    source = """
    import click
    from flask import Flask, request

    app = Flask(__name__)

    @app.get("/price")
    def price():
        return {"cents": int(request.args.get("count", 1)) * 250}

    @app.get("/stock/<int:item>")
    def stock(item):
        return "", 204, {"Set-Cookie": "seen=1; Max-Age=60; Path=/stock"}

    @click.command()
    def report():
        click.echo(40 + 2)
    """
    tests = """
    import pytest
    from click.testing import CliRunner
    from shop import app, report

    @pytest.fixture
    def client():
        return app.test_client()

    def test_price(client):
        assert client.get("/price").status_code == 200

    def test_report():
        assert CliRunner().invoke(report).exit_code == 0
    """
    body = search_in(source, tests)
    assert '{"cents": 250}' in body("* 250", "* 251")
    assert "/stock/1" in body("204", "205")
    assert 'assert "Max-Age=60" in ' in body("=60", "=61")
    assert '.output == "42\\n"' in body("40 + 2", "40 - 2")


def test_fastapi_routes_and_sqlalchemy_commits(search_in):
    source = """
    from fastapi import FastAPI
    from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

    app = FastAPI()

    class Base(DeclarativeBase):
        pass

    class Item(Base):
        __tablename__ = "item"
        id: Mapped[int] = mapped_column(primary_key=True)

    def add(session):
        session.add(Item())
        session.commit()

    @app.get("/health")
    async def health():
        return {"load": 2 + 1}
    """
    tests = """
    import pytest
    from fastapi.testclient import TestClient
    from sqlalchemy import create_engine
    from sqlalchemy.orm import Session
    from shop import Base, add, app

    @pytest.fixture
    def session():
        engine = create_engine("sqlite://")
        Base.metadata.create_all(engine)
        return Session(engine)

    @pytest.fixture
    def client():
        return TestClient(app)

    def test_add(session):
        add(session)

    def test_unknown(client):
        assert client.get("/nothing").status_code == 404
    """
    body = search_in(source, tests)
    committed = body("session.commit()", "pass")
    assert "session.rollback()\nassert session.query(Item).count() == 1" in committed
    assert 'response.json() == {"load": 3}' in body("2 + 1", "2 - 1")


def test_django_rows_and_mail(search_in):
    files = {
        "site_settings.py": """
        INSTALLED_APPS = ["books"]
        DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
        """,
        "books/__init__.py": "",
        "books/models.py": """
        from django.db import models

        class Book(models.Model):
            copies = models.IntegerField()
        """,
    }
    source = """
    from django.core.mail import send_mail
    from django.dispatch import Signal

    lent = Signal()

    def lend(book, reader):
        book.copies -= 1
        book.save()
        send_mail("Your loan has begun", "Enjoy it.", "desk@example.com", [reader])
        lent.send(sender="desk", days=7 * 2)
    """
    tests = """
    import pytest
    from books.models import Book
    from shop import lend

    @pytest.fixture
    def book(db):
        return Book.objects.create(copies=3)

    def test_lend(book):
        lend(book, "ann@example.com")
    """
    arguments = ["-p", "pytest_django.plugin", "--ds=site_settings"]
    body = search_in(source, tests, files=files, arguments=arguments)
    assert "book.refresh_from_db()\nassert book.copies == 2" in body("book.save()", "pass")
    assert 'mail.outbox[0].to == ["ann@example.com"]' in body("[reader]", "['x@example.com']")
    assert "lent.connect(receiver)" in body("7 * 2", "7 * 3")


def test_follows_code_into_a_thread_that_outlives_a_run(search_in):
    source = """
    from concurrent.futures import ThreadPoolExecutor

    _pool = ThreadPoolExecutor(1)
    _pool.submit(int).result()

    def _price(count):
        return count * 3

    def quote(count):
        return _pool.submit(_price, count).result()
    """
    tests = """
    from shop import quote

    def test_quote():
        assert quote(2)
    """
    assert "assert quote(2) == 6" in search_in(source, tests)("count * 3", "count * 4")
