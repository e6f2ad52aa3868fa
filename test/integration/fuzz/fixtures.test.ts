import { expect, test } from "vitest";
import { byFunction, fuzzed, projectWith } from "./support.js";

const STOCK = {
  "stock.py": `
    def share(db: "Connection", name: str, people: int):
        [(count,)] = db.execute("select count from stock where name = 'tea'")
        return name, count // people


    def initial(db: "Connection", name: str):
        db.execute("select 1")
        return name[0]


    def drain(queue: "Queue"):
        return queue.take()
  `,
  "tests/conftest.py": `
    import sqlite3
    import pytest

    @pytest.fixture
    def db():
        db = sqlite3.connect(":memory:")
        db.execute("create table stock as select 'tea' as name, 6 as count")
        return db
  `,
  "tests/test_stock.py": `
    from stock import share

    def test_share(db):
        assert share(db, "tea", 2) == ("tea", 3)
  `,
};

const SITE = {
  "pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = settings\npythonpath = .\n",
  "settings.py": `
    INSTALLED_APPS = ["shelf"]
    ROOT_URLCONF = "shelf.models"
    SECRET_KEY = "none"
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
  `,
  "shelf/__init__.py": "",
  "shelf/models.py": `
    from django.db import models
    from django.http import JsonResponse
    from django.urls import path

    class Book(models.Model):
        pages = models.IntegerField()

    def add(request):
        return JsonResponse({"id": Book.objects.create(pages=int(request.POST["pages"])).pages})

    urlpatterns = [path("books", add)]
  `,
  "test_books.py": `
    def test_add(client, db):
        assert client.post("/books", {"pages": "12"}).status_code == 200
  `,
};

async function expectFailingTests(project, crashes, folder) {
  const files = crashes.map(({ test }, index) => [`${folder}/test_crash_${index}.py`, test]);
  project.write(Object.fromEntries(files));
  const { stdout } = await project.pytest("--tb=line", ...files.map(([name]) => name));
  expect(stdout).toContain(`${crashes.length} failed`);
  for (const { exception } of crashes) expect(stdout).toContain(exception);
}

test("a function that needs a database is fuzzed with the tests' fixture, tested or not", async () => {
  const project = projectWith(STOCK);
  const { crashes, functions } = await fuzzed(project, "stock.py", "--calls", "60");
  expect(byFunction(crashes, ({ exception, call }) => [exception, call.split("\n")[1]])).toEqual({
    share: ["ZeroDivisionError", "share(db, '', 0)"],
    initial: ["IndexError", "initial(db, '')"],
  });
  expect(functions[2].note).toMatch(/no value can be made.*; no variation of a test leads to it/);
  await expectFailingTests(project, crashes, "tests");

  const plain = await fuzzed(project, "stock.py", "--no-fixtures");
  expect(plain.totals).toMatchObject({ exercised: 0, crashes: 0 });
});

test("a Django view is fuzzed through the test client, though its module cannot be imported alone", async () => {
  const project = projectWith(SITE);
  const { crashes } = await fuzzed(project, "shelf/models.py", "--calls", "60", "--timeout", "1");
  expect(crashes).toContainEqual(expect.objectContaining({ exception: "ValueError", line: 9 }));
  await expectFailingTests(project, crashes, ".");
});
