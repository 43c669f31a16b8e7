/** Shared by the report and the site. Colour only repeats what the text or the shape already says. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --paper: #fff; --ink: #1b2129; --muted: #59636f; --rule: #d9dee4; --tint: #f3f5f8;
  --accent: #1767b3; --warn: #b84f06; --plain: #939eaa; --accent-tint: #e7f1fb; --warn-tint: #fdf0e3;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --paper: #12161b; --ink: #e4e9ee; --muted: #9ca8b5; --rule: #323a44; --tint: #1c222a;
    --accent: #5aa9f0; --warn: #f0a054; --plain: #6b7784; --accent-tint: #16283b; --warn-tint: #352515;
  }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body {
  margin: 0; background: var(--paper); color: var(--ink); overflow-wrap: break-word;
  font: 16px/1.5 system-ui, "Segoe UI", Helvetica, Arial, sans-serif; -webkit-text-size-adjust: 100%;
}
main { max-width: 76rem; margin: 0 auto; padding: 1rem 1rem 4rem; }
h1, h2, h3, h4 { line-height: 1.25; break-after: avoid; }
h1 { font-size: 1.75rem; margin: .75rem 0 .3rem; letter-spacing: -.02em; }
h2 { font-size: 1.35rem; margin: 2.5rem 0 .75rem; padding-top: 1rem; border-top: 1px solid var(--rule); }
h3 { font-size: 1.15rem; margin: 2rem 0 .5rem; }
h4 { font-size: 1rem; margin: 1.75rem 0 .25rem; }
p, ul { margin: .5rem 0; }
ul { padding-left: 1.25rem; }
li { margin: .25rem 0; }
a { color: var(--accent); }
nav { display: flex; flex-wrap: wrap; gap: .1rem 1rem; margin: .6rem 0; font-size: .875rem; }
nav a { min-width: 0; }
select, input, button { font: inherit; max-width: 100%; }
.remark { color: var(--muted); font-size: .875rem; }
.conclusion, .warning { margin: .75rem 0; padding: .8rem 1rem; border-radius: 0 6px 6px 0; }
.conclusion { font-size: 1.1rem; background: var(--accent-tint); border-left: 4px solid var(--accent); }
.warning { background: var(--warn-tint); border-left: 4px double var(--warn); }

.scroll { overflow-x: auto; margin: 1rem 0; }
table { border-collapse: collapse; width: 100%; font-size: .875rem; }
caption { text-align: left; font-weight: 600; padding: 0 0 .3rem; overflow-wrap: anywhere; }
th, td { padding: .35rem .6rem; text-align: left; vertical-align: top; max-width: min(22rem, 48vw); }
th { color: var(--muted); font-weight: 600; vertical-align: bottom; border-bottom: 1px solid var(--plain); }
td { border-bottom: 1px solid var(--rule); }
tr > :first-child { position: sticky; left: 0; padding-left: 0; background: var(--paper); }
tr > :last-child { padding-right: 0; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
td.number { white-space: nowrap; max-width: none; }
td small { display: block; color: var(--muted); font-size: .75rem; line-height: 1.35; white-space: normal; }
td.faster { background: var(--accent-tint); }
td.slower { background: var(--warn-tint); }
td.failed { color: var(--warn); font-weight: 600; }
code { font: .9em ui-monospace, Menlo, Consolas, monospace; }
.code { position: relative; }
.copy { position: absolute; top: .4rem; right: .4rem; font-size: .75rem; cursor: pointer; }
.copy + pre { padding-right: 4.5rem; }
pre {
  margin: .5rem 0; padding: .75rem; border-radius: 6px; background: var(--tint); white-space: pre-wrap;
  font: .8125rem/1.45 ui-monospace, Menlo, Consolas, monospace;
}
details { margin: .5rem 0; }
summary { cursor: pointer; padding: .2rem 0; }

.filters { display: flex; flex-wrap: wrap; align-items: end; gap: .5rem 1.25rem; padding: .75rem 1rem; border-radius: 6px; background: var(--tint); }
.filters label { display: grid; flex: 1 1 7rem; min-width: 0; font-size: .875rem; font-weight: 600; }
.filters select { width: 100%; padding: .3rem; font-weight: 400; }
.filters button { padding: .2rem .8rem; font-size: .875rem; }

.panels { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 20rem), 1fr)); gap: 1.25rem 3rem; margin: 1rem 0; }
@media (min-width: 45rem) { .panels { grid-template-columns: repeat(2, minmax(0, 1fr)); } }
figure { margin: 0; min-width: 0; break-inside: avoid; }
figcaption { font-size: .875rem; margin-bottom: .35rem; }
figcaption span { color: var(--muted); }
/* Charts and graphs are laid out for Helvetica's widths, so a wider font is scaled down to them. */
.chart, .plan text { font-size-adjust: ch-width .556; }
.chart { display: block; width: 100%; max-width: 30rem; height: auto; }
.panels figure:only-child .chart { max-width: 36rem; }
.plans { gap: .75rem; }
.plans figure:only-child { grid-column: 1 / -1; }
.plans figure { padding: .75rem; border: 1px solid var(--rule); border-radius: 6px; }
.plans .scroll { margin: 0; }
.plan { display: block; margin: 0 auto; max-width: 100%; height: auto; }
.plan text { fill: var(--ink); font-family: Helvetica, Arial, "Liberation Sans", sans-serif; }
.plan .node :is(path, polygon) { fill: var(--paper); stroke: var(--plain); }
.plan .scan :is(path, polygon) { fill: var(--tint); }
.plan .shuffle :is(path, polygon) { fill: var(--warn-tint); stroke: var(--warn); }
.plan .edge path { stroke: var(--plain); }
.plan .edge polygon { stroke: var(--plain); fill: var(--plain); }
.plan .cluster :is(path, polygon) { stroke: var(--rule); }
.plan .edge.join :is(path, polygon) { stroke: var(--warn); }
.plan .edge.join polygon { fill: var(--warn); }
.plan .edge.broadcast :is(path, polygon) { stroke: var(--accent); }
.plan .edge.broadcast polygon { fill: var(--accent); }
.plan .edge.other polygon { fill: none; }
.plan .node.advised :is(path, polygon) { fill: var(--accent-tint); stroke: var(--accent); }

@media screen and (max-width: 40rem) {
  .stacks thead { display: none; }
  .stacks, .stacks tbody { display: block; width: auto; }
  .stacks tr { display: grid; grid-template-columns: repeat(3, minmax(0, 1fr)); gap: 2px; margin-bottom: .75rem; }
  .stacks td { position: static; width: auto; max-width: none; padding: .3rem .4rem; border: 0; text-align: left; white-space: normal; }
  .stacks td:not(.number) { grid-column: 1 / -1; padding-left: 0; }
  .stacks td:first-child { font-weight: 600; }
  .stacks td:empty { display: none; }
  .stacks td.number::before { content: attr(data-label); display: block; font-size: .75rem; font-weight: 600; }
}

@media screen and (max-width: 30rem) {
  h2, .conclusion { font-size: 1.05rem; }
  table { font-size: .8125rem; }
  th, td { padding: .35rem .4rem; }
  h1 { font-size: 1.35rem; }
  /* A shadow at the right edge, which the paper covers once there is nothing more to scroll to. */
  .scroll {
    background: linear-gradient(var(--paper), var(--paper)) right / 1rem 100% no-repeat local,
      linear-gradient(to left, var(--rule), transparent) right / .75rem 100% no-repeat scroll;
  }
}

@media print {
  body { font-size: 11pt; }
  main { max-width: none; padding: 0; }
  nav, .copy, .filters { display: none; }
  details::details-content { content-visibility: visible; }
  summary { font-weight: 600; list-style: none; break-after: avoid; }
  .panels { grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 1rem; }
  .scroll { overflow: visible; }
  table { width: 100%; font-size: 8pt; }
  th, td { padding: .2rem .3rem; max-width: 10rem; }
  td.number { white-space: normal; }
  tr { break-inside: avoid; }
  .plan { min-width: 0 !important; max-height: 22cm; }
}
`;
