def test_emoji_a_byte_order_mark_crlf_tabs_and_form_feeds_do_not_shift_the_change(rank):
    source = (
        '\ufeffFACES = "😀😀😀"\r\n\f\r\nclass A:\r\n\t@staticmethod\r\n\tdef f(n):\r\n'
        '\t\tlog.info("😀"); return n «>→>=» 1\r\n'
    )

    assert rank(source)["rules"] == ["boundary", "returned"]


def test_module_level_code_is_ranked(rank):
    assert rank("A = 1; IS_BIG = 2 «<→<=» A\n")["rules"] == ["boundary"]


def test_a_one_line_class_is_ranked(rank):
    assert rank("class A: is_big = 1 «<→<=» 2\n")["rules"] == ["boundary"]
