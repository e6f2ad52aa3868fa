import pytest

from mutsieve.syntax.source import code_of, code_start, decode, read_code

FILES = [
    (b"x = '\xc3\xa9'\n", "x = 'é'\n", "utf-8"),
    (b"\xef\xbb\xbfx = 1\r\n", "\ufeffx = 1\r\n", "utf-8"),
    (b"# coding: latin-1\nx = '\xe9'\r", "# coding: latin-1\nx = 'é'\r", "iso-8859-1"),
    (b"#!python\n# coding=cp1252\n'\x80'", "#!python\n# coding=cp1252\n'€'", "cp1252"),
    (b"", "", "utf-8"),
]


@pytest.mark.parametrize(("data", "text", "encoding"), FILES)
def test_the_text_is_exactly_the_file(data, text, encoding):
    assert decode(data) == (text, encoding)


def test_a_file_is_read_as_the_compiler_sees_it(tmp_path):
    (tmp_path / "a.py").write_bytes(b"# coding: latin-1\r\nx = '\xe9'\r")
    assert read_code(str(tmp_path / "a.py")) == "# coding: latin-1\nx = 'é'\n"


def test_code_has_plain_newlines_and_loses_only_a_leading_mark():
    assert code_of("\ufeffa\r\nb\r'\ufeff'\n") == "a\nb\n'\ufeff'\n"
    assert [code_start("\ufeffa"), code_start("a\ufeff")] == [1, 0]


@pytest.mark.parametrize("data", [b"# coding: nonsense\n", b"x = '\xe9'\n"])
def test_a_file_that_python_refuses_is_refused(data):
    with pytest.raises(SyntaxError):
        decode(data)
