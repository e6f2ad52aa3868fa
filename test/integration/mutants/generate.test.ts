import { expect, test } from "vitest";
import { generateMutants } from "../../../src/mutants/mutmut/generate.js";
import { readOutlines } from "../../../src/project/outlines.js";
import { TESTED_VERSIONS } from "../../../src/workspace/tools.js";
import { dedent, Project, python, scratchFolder } from "../../support/project.js";

const EXPRESSIONS = dedent(`
  def größe(a, b=1, c="é😀", d=abs(-1)):  # 😀
      """Text."""
      x: int = a+b; y = None; x += 0x10 ;
      for i in a:
          if i is not None and i not in b: continue; pass
          if(i==2.5)or not(i):
              break ;
      z = dict(k="𝒳 Ab", m=f"{a + 1!r:>{b - 1}} {'Q'.lower()}")
      w = g(a, a, a,  # first
            (b *
             ~c), *d,
      )
      v = a.split(",", 1) if (
          b or c
      ) else lambda: None
      return(a \\
          - 1j), lambda q: deepcopy(q), True
  def deepcopy(a): return a
`);

const MATCHES = dedent(`
  def pick(a):
      match a:
          case -1: return 1
          # before
          case "x" | True if a > 0:
              match a:
                  case 1: pass
                  case 1: pass
                  # below
      match a:
          case [b]:
              return b  # beside
              # inside

          # between
          case _:
              pass
              # after
          # last
  # outside
`);

const CLASSES = dedent(`
  from typing import overload
  @decorate(1)
  class ﬁle:
      size = 1 + 2
      @property
      def ﬁrst(self): return self.a + 1
      @ﬁrst.setter
      def ﬁrst(self, a): self.a = a
      @overload
      def get(self, a: int = 1): ...
      @staticmethod
      async def get(a=2):
          return await h(a,
              3)
      class Inner:
          def skipped(self): return 1
  class Short: a = 1
  @cache(
      4)
  def twice(): return 5
  def twice():
      @wraps(6)
      def inner(): return 7
      return 8`);

const PRAGMAS = dedent(`
  def kept(a):
      a += 1  # pragma: no mutate
      log(a + 2, "Text")
      if a > 3:  # pragma: no mutate block
          a = 4
      return f(a,
          5,  # pragma: no mutate
          "Six")
`);

const SETTINGS = { do_not_mutate_patterns: [], disable_mutation_types: [] };

/** Any other version number makes mutsieve go through `mutmut run`. */
async function generate(sources, version, generation = SETTINGS, context = {}) {
  const bytes = Object.entries(sources).map(([path, text]) => [path, Buffer.from(text)]);
  const { root } = new Project(Object.fromEntries(bytes));
  const project = {
    interpreter: { executable: python() },
    mutmutSettings: { generation },
    snapshot: {},
  };
  const { files, problems } = await readOutlines(project, root, Object.keys(sources), {});
  expect(problems).toEqual([]);
  return generateMutants({ project, folder: scratchFolder() }, { version }, files, 1, context);
}

async function compared(sources, settings) {
  const direct = await generate(sources, TESTED_VERSIONS.mutmut, settings);
  expect(direct).toEqual(await generate(sources, "3.999", settings));
  expect(direct.notMutated).toEqual([]);
  for (const mutants of direct.mutants.values()) expect(mutants).not.toEqual([]);
  return direct.mutants;
}

test("the mutants are exactly those that `mutmut run` writes", async () => {
  await compared({
    "expressions.py": EXPRESSIONS,
    "matches.py": MATCHES,
    "classes.py": CLASSES,
    "pragmas.py": PRAGMAS,
    "windows.py": `\ufeff${MATCHES}${CLASSES}`.replaceAll("    ", "\t").replaceAll("\n", "\r\n"),
  });
});

test("mutmut's settings leave out the same mutants", async () => {
  const mutants = await compared(
    { "pragmas.py": PRAGMAS },
    { do_not_mutate_patterns: ["log\\("], disable_mutation_types: ["argument", "string.lower"] },
  );
  expect(mutants.get("pragmas.py").map(({ replacement }) => replacement)).toEqual([
    "XXSixXX",
    "SIX",
  ]);
});

test("a pragma among decorators leaves the code after it alone, as it does for mutmut", async () => {
  const sources = Object.fromEntries(
    ["block", "start", "end"].map((kind) => [
      `${kind}.py`,
      dedent(`
        def one(): return 1
        @cache  # pragma: no mutate ${kind}
        # pragma: no mutate ${kind}
        def two(): return 2
        @dataclass  # pragma: no mutate ${kind}
        class Three:
            def get(self): return 3
        def four(): return 4
      `),
    ]),
  );
  const { mutants } = await generate(sources, TESTED_VERSIONS.mutmut);
  for (const path of Object.keys(sources))
    expect(mutants.get(path).map((each) => each.function)).toEqual([
      "one",
      "two",
      "Three.get",
      "four",
    ]);
});

test.each([TESTED_VERSIONS.mutmut, "3.999"])(
  "as %s, a file that mutmut fails on is named, and the next is mutated",
  async (version) => {
    const progress = [];
    const { mutants, notMutated } = await generate(
      { "joined.py": "def f(a):\n    return~a\n", "good.py": "def f(): return 1\n" },
      version,
      SETTINGS,
      { onProgress: ({ done, total }) => progress.push(`${done}/${total}`) },
    );
    expect(notMutated).toEqual([
      {
        file: "joined.py",
        reason: expect.stringMatching(/failed on it: .*one space after 'return'/),
      },
    ]);
    expect(mutants.get("good.py")).toMatchObject([{ id: "good.x_f__mutmut_1", replacement: "2" }]);
    expect(progress).toEqual(["0/2", "1/2", "2/2"]);
  },
);

test("settings that mutmut refuses are not blamed on a file", async () => {
  const settings = { ...SETTINGS, disable_mutation_types: ["unknown"] };
  await expect(generate({ "a.py": PRAGMAS }, TESTED_VERSIONS.mutmut, settings)).rejects.toThrow(
    /cannot run here:.*Unknown mutation type/s,
  );
});
