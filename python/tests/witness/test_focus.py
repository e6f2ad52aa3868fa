import ast

from mutsieve.witness.amplify.focus import _keys


def test_each_way_to_look_a_key_up_names_an_input():
    source = "a['w'], 'x' in a, a.get('y'), a.getlist('z'), a.count('no')"
    assert sorted(_keys(list(ast.walk(ast.parse(source))))) == ["w", "x", "y", "z"]
