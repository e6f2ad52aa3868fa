export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return groups;
}

export function append<K, V>(groups: Map<K, V[]>, key: K, value: V): void {
  const group = groups.get(key);
  if (group) group.push(value);
  else groups.set(key, [value]);
}

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

/** The whole numbers from one to another, with both. */
export function range(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

/** The numbers of some lists, each once, rising. */
export function inOrder(...lists: (readonly number[])[]): number[] {
  return unique(lists.flat()).sort((a, b) => a - b);
}

/** Orders by code unit, so that the order is the same in every locale. */
export function compareText(left: string, right: string): number {
  return left < right ? -1 : left > right ? 1 : 0;
}

/** The index of the first item that passes a test which all later items pass too, or the length. */
export function firstIndex<T>(items: readonly T[], holds: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(items[middle] as T)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The first half takes the odd item, and an empty half is left out. */
export function halves<T>(items: readonly T[]): T[][] {
  const middle = Math.ceil(items.length / 2);
  return [items.slice(0, middle), items.slice(middle)].filter((half) => half.length > 0);
}

/** The keys of `before` that have another value, or none, in `after`. */
export function differingKeys<T>(before: Record<string, T>, after: Record<string, T>): string[] {
  return Object.keys(before).filter((key) => before[key] !== after[key]);
}
