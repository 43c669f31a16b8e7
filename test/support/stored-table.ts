/** A table as an engine would read it back: 6 buckets, INT columns, no group, unless `overrides` says otherwise. */
export function storedTable(name, columnNames, overrides = {}) {
  const columns = columnNames.map((column) => ({ name: column, type: "INT" }));
  return { name, storedAs: name, columns, rows: 100, hash: [], buckets: 6, colocation: null, ...overrides };
}
