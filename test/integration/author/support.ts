import { dedent } from "../../support/project.js";

/** A proposed test, as the model sends it. */
export const proposal = (target, code) => ({ target, code: dedent(code) });

/** The label that a repair request gave to the test with this name. */
export function labelOf({ prompt }, name) {
  const labels = [...prompt.slice(0, prompt.indexOf(name)).matchAll(/^(T\d+):$/gm)];
  return labels.at(-1)[1];
}

export const SHIPPING = `
  def cost(kilos):
      """Five up to and including one kilo, then two more for each further kilo."""
      if kilos <= 0:
          raise ValueError("no weight")
      if kilos <= 1:
          return 5
      return 5 + 2 * (kilos - 1)


  def mean(weights):
      """The mean weight, or 0 when there are none."""
      return sum(weights) / len(weights)
`;

export const LIGHT_PARCEL_TEST = `
  from shop.shipping import cost


  def test_light_parcel():
      assert cost(0.5) == 5
`;

export const SHOP = {
  "shop/__init__.py": "",
  "shop/shipping.py": SHIPPING,
  "tests/test_shipping.py": LIGHT_PARCEL_TEST,
};

/** A one-line pytest test of the shop. */
export const shopTest = (target, name, body) =>
  proposal(
    target,
    `import pytest\nfrom shop.shipping import cost, mean\ndef ${name}():\n    ${body}\n`,
  );
