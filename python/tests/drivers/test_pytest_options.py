from mutsieve.drivers.pytest_options import NeutralOptions, without_options


def test_an_option_goes_with_its_value_and_a_flag_alone():
    arguments = ["--cov", "src", "-n", "-q", "--no-cov", "tests", "--dist=load", "more"]
    assert without_options(arguments, {"--cov", "-n", "--no-cov", "--dist=load"}) == [
        "-q",
        "tests",
        "more",
    ]


def test_options_of_missing_plugins_are_dropped_and_the_projects_own_are_kept(run_tests, pytester):
    pytester.makeconftest("def pytest_addoption(parser): parser.addoption('--dist')")
    source = "def test_a(request): assert request.config.option.dist == 'ours'"
    outcomes = run_tests(source, NeutralOptions(), "--cov=src", "-n4", "--dist=ours")
    assert outcomes == {"test_a": "passed"}


def test_an_earlier_run_does_not_choose_the_tests(run_tests):
    source = "def test_a(): pass\ndef test_b(): assert 0"
    run_tests(source, NeutralOptions())
    assert run_tests(source, NeutralOptions(), "--lf") == {"test_a": "passed", "test_b": "failed"}
