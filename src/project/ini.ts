export type IniSection = Record<string, string>;

/** Reads INI text as Python's configparser does: indented lines continue a value. */
export function parseIni(text: string): Map<string, IniSection> {
  const sections = new Map<string, IniSection>();
  let section: IniSection = {};
  let open: { key: string; indent: number } | undefined;
  for (const line of text.split(/\r\n|\r|\n/)) {
    const content = line.trim();
    if (content === "" || /^[#;]/.test(content)) continue;
    const indent = line.search(/\S/);
    if (open && indent > open.indent) {
      section[open.key] = `${section[open.key]}\n${content}`;
      continue;
    }
    const [, name] = /^\[(.+)\]/.exec(content) ?? [];
    const separator = content.search(/[=:]/);
    open = undefined;
    if (name !== undefined) {
      section = sections.get(name) ?? {};
      sections.set(name, section);
    } else if (separator > 0) {
      open = { key: content.slice(0, separator).trim().toLowerCase(), indent };
      section[open.key] = content.slice(separator + 1).trim();
    }
  }
  return sections;
}
