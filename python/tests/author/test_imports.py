import ast

from mutsieve.author.imports import _free_names


def test_a_dotted_import_binds_its_first_name():
    tree = ast.parse("import json, xml.dom.minidom\nprint(json, xml, minidom)")
    assert _free_names(tree) == {"minidom"}
