import { beforeAll, expect, test } from "vitest";
import { Project } from "../../support/project.js";

const FILES = {
  "pyproject.toml": "",
  "kit.py": `
    import argparse
    import functools
    import re
    import subprocess

    def counted(function):
        @functools.wraps(function)
        def wrapper(*args, **kwargs):
            return function(*args, **kwargs)
        return wrapper

    @counted
    def is_installed(program):
        return subprocess.run([program])

    @counted
    def is_web(address):
        return address.split("://")[0] in ("http", "ftps") and address.endswith(".org")

    def remembered(size=8):
        def decorate(function):
            def wrapper(*args, **kwargs):
                return function(*args, **kwargs)
            wrapper.size = lambda: size
            return wrapper
        return decorate

    def read(data, encoding="utf-8"):
        return data.decode(encoding) if isinstance(data, bytes) else data

    def finder(pattern, flags=0):
        return re.compile(pattern, flags=flags)

    def parser():
        made = argparse.ArgumentParser()
        made.add_argument("--to", choices=["csv", "tsv"], help="What to write")
        return made
  `,
  "test_kit.py": `
    import kit

    def test_outside():
        assert kit.is_installed("true").returncode == 0

    def test_web():
        assert kit.is_web("http://a.org")
        assert not kit.is_web("mail://a.org")

    class TestRemembered:
        def one(self, *args):
            return 1

        def test_a_method(self):
            assert kit.remembered()(self.one)(5) == 1

    def test_read():
        assert kit.read("abc") == "abc"

    def test_finder():
        assert kit.finder("a").match("a")

    def test_parser():
        assert kit.parser().parse_args([]).to is None
  `,
};

/** Each is a function, and the text that marks one of its mutants. */
const WANTED = {
  word: ["is_web", '"FTPS"'],
  keywords: ["remembered", "function(*args, )"],
  attached: ["remembered", "size=9"],
  encoding: ["read", "and False"],
  flags: ["finder", "pattern, )"],
  choice: ["parser", '"TSV"'],
};
const found: Record<string, { example: { name: string; body: string }; existingTest? }> = {};

beforeAll(async () => {
  const project = new Project(FILES);
  await project.json("run");
  const { survivors } = await project.json("survivors", "--all");
  const ids = Object.values(WANTED).map(
    ([name, text]) =>
      survivors.find((each) => each.function === name && each.diff.split("\n+")[1]?.includes(text))
        .id,
  );
  const { mutants } = await project.json("explain", ...ids);
  for (const [index, key] of Object.keys(WANTED).entries())
    found[key] = mutants.find(({ id }) => id === ids[index]).witness;
});

test("a decorator that also wraps a function that starts a process bars no other function", () => {
  expect(found.word.example.body).toMatch(/^assert is_web\("ftps:\/\/.*\.org"\) is True$/);
});

test("a wrapper is shown to drop keywords, through a stand-in for the test's own callback", () => {
  expect(found.keywords.example.body).toContain("option=");
  expect(found.keywords.example.name).toMatch(/^test_remembered_called/);
  expect(found.keywords.existingTest).toBeUndefined();
});

test("the functions that a decorator attaches to its wrapper are called", () => {
  expect(found.attached.example.body).toMatch(/\.size\(\) == 8$/);
});

test("bytes go to code that decodes, and named flags to code that compiles a pattern", () => {
  expect(found.encoding.example.body).toMatch(/read\(b"/);
  expect(found.flags.example.body).toMatch(/flags=re\.[A-Z]+\)/);
});

test("a changed choice of an option is shown by choosing it, and is not taken for help text", () => {
  expect(found.choice.example.body).toContain('parse_args(["--to", "tsv"])');
});
