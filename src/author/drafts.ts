import { z } from "zod";
import { withoutFence } from "../provider/reply.js";
import type { Helper } from "../system/helper.js";
import type { Subject } from "./subject.js";
import type { Proposal } from "./test-prompts.js";

/** One proposed test, as a module of its own. */
export interface Draft {
  name: string;
  target: string;
  source: string;
  /** Why it is not worth running. */
  problem: string | null;
  repairs: number;
}

const splitSchema = z.object({
  drafts: z.array(
    z.object({ name: z.string(), source: z.string(), problem: z.string().nullable() }),
  ),
});
const mergedSchema = z.object({ text: z.string(), names: z.array(z.string()) });

/** Takes proposed code apart and puts it together, with the `author.drafts` helper. */
export class Drafting {
  private readonly setting: object;

  constructor(
    private readonly helper: Helper,
    { module, framework, pathSetUp }: Subject,
  ) {
    this.setting = { package: module.split(".")[0], framework, pathSetUp };
  }

  async split({ code, target }: Proposal, repairs = 0): Promise<Draft[]> {
    this.helper.send({ ...this.setting, split: withoutFence(code) });
    const { drafts } = await this.helper.expect(splitSchema);
    return drafts.map((draft) => ({
      ...draft,
      name: draft.name || "(unreadable)",
      target,
      repairs,
    }));
  }

  /** One test file, and the name that each draft has in it: `test_x` or `TestY::test_x`. */
  merge(drafts: readonly Pick<Draft, "source">[]): Promise<z.infer<typeof mergedSchema>> {
    this.helper.send({ ...this.setting, merge: drafts.map(({ source }) => source) });
    return this.helper.expect(mergedSchema);
  }
}
