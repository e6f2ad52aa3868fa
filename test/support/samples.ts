/** Three mutants: the one in `add` is killed, and the boundary in `is_adult` survives twice. */
export const SMALL = {
  "shop.py": `
    def add(a, b):
        return a + b


    def is_adult(age):
        return age >= 18
  `,
  "test_shop.py": `
    from shop import add, is_adult


    def test_add():
        assert add(2, 3) == 5


    def test_adult():
        assert is_adult(40)
  `,
};

export const SMALL_STATUSES = {
  "shop.x_add__mutmut_1": "Killed",
  "shop.x_is_adult__mutmut_1": "Survived",
  "shop.x_is_adult__mutmut_2": "Survived",
};

export const BOUNDARY_TEST = `
  from shop import is_adult


  def test_eighteen_is_adult():
      assert is_adult(18)
`;

/** Slow enough for the tests on either side to run in forks of their own. */
export const SLOW_TEST = `
  import time


  def test_slow():
      time.sleep(0.06)
`;
