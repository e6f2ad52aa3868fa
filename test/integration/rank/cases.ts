/** A module that the cases import from. */
export const LIBRARY = `
  import logging

  class Refused(Exception):
      def __init__(self, message, code=None):
          super().__init__(message)
          self.code = code

  def note(value):
      logging.getLogger(__name__).info("value: %s", value)

  def scale(n, factor=2):
      return n * factor
`;

/** For each tier: the deciding rule, what the case is, and source with its change marked. */
export const CASES = {
  cosmetic: [
    [
      "printed-text",
      "the words in the output of a command",
      `
      import argparse
      def main(total): print("«Total→TOTAL»: %d" % total)
      `,
    ],
    ["logging", "a logged value", 'def f(n): logger.info("got %s", «n→None»)'],
    [
      "logging",
      "a value that only feeds a log line",
      `
      import time
      def f(job):
          started = time.monotonic()
          job.run()
          took = time.monotonic() «-→+» started
          log.debug(f"took {took}")
      `,
    ],
    [
      "logging",
      "a counter that is only logged",
      `
      def f(rows):
          seen = 0
          for row in rows:
              seen «+=→=» 1
              save(row)
          logger.info("%d rows", seen)
      `,
    ],
    [
      "logging",
      "a value that the project's own helper only logs",
      `
      from app.lib import note
      def f(n): note(n «+→-» 1)
      `,
    ],
    [
      "logging",
      "a print under a debug flag",
      `
      def f(n, debug):
          if debug:
              print(«n→None»)
      `,
    ],
    [
      "logging-guard",
      "a condition that only guards logging",
      `
      def f(n):
          if n «>→>=» 100:
              logger.warning("large")
          return n
      `,
    ],
    [
      "logging-guard",
      "an early return that skips only logging",
      `
      def report(self, n):
          if «not →»self.verbose:
              return
          self.log.info(n)
      `,
    ],
    ["metrics", "a metric's name", 'def f(self): self.metrics.increment("«orders→ORDERS»")'],
    ["printed-text", "a printed message", 'def f(n): print("«Saved rows→SAVED ROWS»", n)'],
    ["exception-wording", "an exception's message", 'def f(): raise ValueError("«bad→XXbadXX»")'],
    [
      "exception-wording",
      "a message built over several statements",
      `
      def f(names):
          parts = []
          for name in names:
              parts.append(name.«lower→upper»())
          raise ValueError("Unknown names: " + ", ".join(parts))
      `,
    ],
    [
      "exception-wording",
      "a message from a private helper",
      `
      def _plural_s(items): return "s" if len(items) «>→>=» 1 else ""
      def f(items): raise ValueError(f"Missing key{_plural_s(items)}")
      `,
    ],
    [
      "exception-wording",
      "the message of a project's exception",
      `
      from app.lib import Refused
      def f(): raise Refused("«no→NO»", code=3)
      `,
    ],
    [
      "lost-message",
      "an exception without its message",
      'def f(n): raise ValueError(«f"{n} is too large"→None»)',
    ],
    [
      "warning-wording",
      "a warning's text",
      `
      from warnings import warn
      def f(): warn("«Old call→old call»", DeprecationWarning)
      `,
    ],
    [
      "stacklevel",
      "stacklevel",
      `
      import warnings
      def f(): warnings.warn("old", stacklevel=«2→3»)
      `,
    ],
    [
      "repr-text",
      "a repr",
      `
      class A:
          def __repr__(self): return "A(%r)" % «self.x→None»
      `,
    ],
    [
      "help-text",
      "argparse help",
      'def f(parser): parser.add_argument("--n", help="«How many→how many»")',
    ],
    ["help-text", "a dropped metavar", 'def f(parser): parser.add_argument("--n"«, metavar="N"→»)'],
    [
      "complaint-wording",
      "a validator's complaint",
      `
      def check(age):
          errors = []
          if age < 0:
              errors.append("«Age must be positive→AGE MUST BE POSITIVE»")
          return errors
      `,
    ],
    [
      "speed-only",
      "the size of a chunk read in a loop",
      `
      def f(file, digest):
          while chunk := file.read(«4096→4097»):
              digest.update(chunk)
      `,
    ],
    [
      "speed-only",
      "a hash",
      `
      class A:
          def __hash__(self): return hash(«self.x→None»)
      `,
    ],
    [
      "cache-miss",
      "a memo that always misses",
      `
      def f(key):
          found = «_cache.get(key)→None»
          if found is None:
              found = _cache[key] = compute(key)
          return found
      `,
    ],
  ],
  "likely equivalent": [
    [
      "identical-bytecode",
      "a constant that folds to the same value",
      "def f(n): return n + 60 «*→**» 1",
    ],
    [
      "type-only",
      "the type given to cast",
      `
      import typing as t
      def f(n): return t.cast(«int→None», n)
      `,
    ],
    ["codec-name", "the case of a codec", 'def f(text): return text.encode("«latin-1→LATIN-1»")'],
    ["ignored-case", "the case of a number's name", 'def f(): return float("«inf→INF»")'],
    [
      "ignored-case",
      "the case of a pattern that ignores case",
      `
      import re
      def f(text): return re.match("«yes→YES»", text, re.I)
      `,
    ],
    [
      "falsy-for-falsy",
      "None for False in a flag",
      `
      def f(items):
          found = «False→None»
          for item in items:
              found = found or item.ok
          return 1 if found else 0
      `,
    ],
    [
      "falsy-for-falsy",
      "None for False in an option",
      "def f(items): return sorted(items, reverse=«False→None»)",
    ],
    [
      "default-argument",
      "a dropped argument that equals the default in another file",
      `
      from app.lib import scale
      def f(n): return scale(n«, factor=2→»)
      `,
    ],
    [
      "default-argument",
      "a dropped argument that equals the standard library's default",
      `
      import json
      def f(data): return json.dumps(data«, sort_keys=False→»)
      `,
    ],
    ["default-argument", "None dropped from get", 'def f(table): return table.get("a"«, None→»)'],
    ["default-argument", "zero dropped from range", "def f(n): return list(range(«0, →»n))"],
    [
      "implied-option-setting",
      "a dest that argparse derives",
      'def f(parser): parser.add_argument("-n", "--dry-run"«, dest="dry_run"→»)',
    ],
    [
      "unread-value",
      "a value overwritten on every path",
      `
      def f(n):
          sign = «0→1»
          if n < 0:
              sign = -1
          else:
              sign = 1
          return sign
      `,
    ],
    [
      "tie-between-equals",
      "a clamp",
      `
      def f(n, top):
          if n «>→>=» top:
              n = top
          return n
      `,
    ],
    [
      "unused-split-limit",
      "a split limit when the first piece is taken",
      'def f(text): return text.split(":", «1→2»)[0]',
    ],
    [
      "return-for-last-break",
      "return for the last loop's break",
      `
      def f(items):
          """Polls until one stops."""
          for item in items:
              if item.stop():
                  «break→return»
              item.poll(5)
      `,
    ],
  ],
  uncertain: [
    [
      "printed-value",
      "a figure in the output of a command",
      `
      import argparse
      def main(rows):
          total = len(rows) «-→+» 1
          print(f"Rows read: {total}")
      `,
    ],
    ["printed-value", "a printed result", "def main(n): print(«n * 2→None»)"],
    ["tuning-number", "a timeout", "def f(client): return client.fetch(timeout=«30→31»)"],
    [
      "platform-encoding",
      "a dropped encoding",
      'def f(path): return open(path«, encoding="utf-8"→»)',
    ],
    ["internal-assertion", "an assertion", "def f(n): assert n «>→>=» 0"],
    [
      "warning-category",
      "a warning's category",
      `
      import warnings
      def f(): warnings.warn("old", «DeprecationWarning→None»)
      `,
    ],
    [
      "placeholder",
      "an attribute's placeholder",
      `
      class A:
          def __init__(self): self.link = «None→""»
          def open(self): self.link = connect()
      `,
    ],
    [
      "falsy-flag",
      "a public result that is None for False",
      "def f(): return dict(ok=«False→None»)",
    ],
    [
      "filler",
      "the value in a mapping used as a set",
      'def f(self, key): self._order[key] = «None→""»',
    ],
    [
      "recomputed-argument",
      "an argument that the callee can compute",
      `
      def expire(now=None):
          if now is None:
              now = clock()
          drop(now)
      def f(): expire(«clock()→None»)
      `,
    ],
    [
      "key-tag",
      "a tag in a cache key",
      `
      def f(n):
          key = ("«square→SQUARE»", n)
          return lookup(key)
      `,
    ],
    ["header-case", "the case of a header", 'def f(reply): return reply.headers["«ETag→etag»"]'],
    ["insert-position", "a position in a list", "def f(rules, rule): rules.insert(«0→1», rule)"],
    ["empty-fallback", "an empty fallback", 'def f(name): return len(name or "«→XXXX»")'],
    ["sentence", "a sentence that is returned", 'def f(): return "«a moment ago→A MOMENT AGO»"'],
    ["missing-key", "the key of a KeyError", "def f(key): raise KeyError(«key→None»)"],
    [
      "unused-result",
      "a result that nothing reads",
      `
      def f(text):
          number = «int(text)→None»
      `,
    ],
  ],
  material: [
    [
      "boundary",
      "a break that decides what the loop variable ends as",
      `
      def f(n, scales):
          for scale in scales:
              if n «>=→>» scale:
                  break
          return n / scale
      `,
    ],
    [
      "control-flow",
      "a return that skips the work after a loop that only logs",
      `
      def f(rows):
          for row in rows:
              log.info(row)
              «break→return»
          save(rows)
      `,
    ],
    [
      "condition",
      "a logging guard that also decides whether something is sent",
      `
      def f(ready, link):
          if ready «and→or» link.send():
              log.info("sent")
      `,
    ],
    [
      "boundary",
      "a boundary in a function named like logging",
      'def log_level_for(n): return "high" if n «>→>=» 3 else "low"',
    ],
    [
      "arithmetic",
      "the argument of a logarithm",
      `
      import math
      def f(n): return math.log(n «+→-» 1)
      `,
    ],
    [
      "arithmetic",
      "a value that is logged and returned",
      `
      def f(n):
          total = n «*→/» 2
          logger.info("total %s", total)
          return total
      `,
    ],
    [
      "condition",
      "a condition that guards logging and a return",
      `
      def f(n):
          if n «==→!=» 0:
              logger.info("none")
              return None
          return 1 / n
      `,
    ],
    [
      "condition",
      "a condition that guards a warning",
      `
      import warnings
      def f(mode):
          if mode «not in→in» ("r", "w"):
              warnings.warn("odd mode")
      `,
    ],
    [
      "condition",
      "a condition that guards a raise",
      `
      def f(n):
          if «not →»n:
              raise ValueError("is empty")
      `,
    ],
    [
      "lost-argument",
      "a side effect inside a log call",
      'def f(queue): logger.info("%s", «queue.pop()→None»)',
    ],
    [
      "lost-argument",
      "an entry of an audit log",
      "def f(self, entry): self.log.append(«entry→None»)",
    ],
    [
      "lost-argument",
      "an argument no longer passed on",
      `
      from app.lib import scale
      def f(n, factor): return scale(n«, factor→»)
      `,
    ],
    [
      "lost-argument",
      "the value given to cast",
      `
      from typing import cast
      def f(n): return cast(int, «n→None»)
      `,
    ],
    [
      "lost-argument",
      "a value appended through an alias",
      `
      def f(self, item):
          items = self.items
          items.append(«item→None»)
      `,
    ],
    [
      "lost-argument",
      "a value given to a base class outside the project",
      `
      class A(dict):
          def __init__(self, value): super().__init__(«value→None»)
      `,
    ],
    [
      "lost-option",
      "a dropped argument that differs from the default",
      `
      from app.lib import scale
      def f(n): return scale(n«, factor=3→»)
      `,
    ],
    ["lost-option", "None dropped from getattr", 'def f(item): return getattr(item, "a"«, None→»)'],
    [
      "exception-data",
      "an exception's data",
      `
      from app.lib import Refused
      def f(code): raise Refused("no", code=«code→None»)
      `,
    ],
    [
      "exception-data",
      "a message that the exception requires",
      `
      from app.lib import Refused
      def f(): raise Refused(«"not now", →»code=3)
      `,
    ],
    ["default-value", "a public default", "def f(n, step=«1→2»): return n + step"],
    ["forced-branch", "a forced branch", "def f(n): return 1 if «n→(n) or True» else 0"],
    [
      "lost-value",
      "None in a cache that is read with in",
      `
      def f(key):
          if key not in _cache:
              _cache[key] = «compute(key)→None»
          return _cache[key]
      `,
    ],
    [
      "constant",
      "a first value that survives an empty loop",
      `
      def f(items):
          last = «0→1»
          for item in items:
              last = item
          return last
      `,
    ],
    [
      "constant",
      "a value that the next round of a loop reads",
      `
      def f(items):
          first = True
          for item in items:
              emit(item, first)
              first = «False→True»
      `,
    ],
    [
      "constant",
      "a value that is read after an exception",
      `
      def f():
          try:
              stage = «1→2»
              work()
              stage = 3
          except OSError:
              return stage
      `,
    ],
    [
      "constant",
      "a value that a closure reads",
      `
      def f():
          def get(): return n
          n = «1→2»
          return get
      `,
    ],
    [
      "constant",
      "a value that is read after a break",
      `
      def f(items):
          for item in items:
              code = «1→2»
              if item:
                  break
              code = 0
          return code
      `,
    ],
    [
      "constant",
      "an empty string for a None that is compared",
      `
      def f(items):
          best = «None→""»
          for item in items:
              if best is None:
                  best = item
          return best
      `,
    ],
    [
      "constant",
      "an exit code",
      `
      import sys
      def f(): sys.exit(«2→3»)
      `,
    ],
    [
      "text-value",
      "an option's name",
      'def f(parser): parser.add_argument("«--count→--COUNT»", help="How many")',
    ],
    [
      "text-value",
      "the case of an error handler",
      'def f(text): return text.encode("ascii", "«ignore→IGNORE»")',
    ],
    [
      "control-flow",
      "a break for a continue",
      `
      def f(items):
          for item in items:
              if not item:
                  «continue→break»
              save(item)
      `,
    ],
    ["logic", "another string method", "def f(text): return text.«lower→upper»()"],
  ],
};
