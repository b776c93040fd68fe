// Elements, and the cards above the listings. Text reaches the page only as text nodes, never as markup.

/** Characters that reorder or hide their neighbours are spelled out. */
function visible(text) {
  return String(text).replace(/[\p{Bidi_Control}\p{Zl}\p{Zp}\n\u200b\u2060\ufeff]/gu,
    (c) => '\\u' + c.codePointAt(0).toString(16).padStart(4, '0'));
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children.flat()) made.append(child instanceof Node ? child : visible(child));
  return made;
}

function link(text, follow) {
  const button = element('button', 'link', text);
  button.onclick = (event) => {
    event.stopPropagation();
    follow();
  };
  return button;
}

const grouped = (number) => number.toLocaleString('en-US');
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;
const spaced = (name) => name.replaceAll('_', ' ');

function card(id, heading, ...content) {
  const made = element('section', 'card', element('h2', '', heading), ...content);
  made.id = id;
  return made;
}

/** A list of [term, value]. Those with no value are left out. */
function definitions(pairs) {
  const known = pairs.filter(([, value]) => value);
  return element('dl', '', known.flatMap(([term, value]) => [element('dt', '', term), element('dd', '', value)]));
}

function resourcesCard(kernel) {
  const [stored, loaded] = kernel.spills ?? [];
  return card('resources', 'Resources', definitions([
    ['target', kernel.arch],
    ['registers', kernel.registers?.toString()],
    ['shared', counted(kernel.shared, 'byte')],
    ['local', counted(kernel.local, 'byte')],
    ['constant', kernel.constant && counted(kernel.constant, 'byte')],
    ['spills', kernel.spills && (stored + loaded ? `${grouped(stored)} B out, ${grouped(loaded)} B in` : 'none')],
    ['block', kernel.block?.join(' × ') ?? (kernel.maxThreads && `at most ${grouped(kernel.maxThreads)}`)],
    ['cluster', kernel.cluster?.join(' × ')],
  ]));
}

function describeOccupancy({threads, blocks, warps, maxWarps, limits}) {
  const held = blocks ? `${warps} of ${maxWarps} warps an SM` : "can't run";
  const causes = limits.filter((limit) => limit !== 'warps').map(spaced).join(' and ');
  return `${counted(threads, 'thread')}: ${held}${causes && warps < maxWarps ? `, limited by ${causes}` : ''}.`;
}

function describeStep([warps, registers, shared]) {
  const needs = [];
  if (registers !== null) needs.push(counted(registers, 'register'));
  if (shared !== null) needs.push(counted(shared, 'shared byte'));
  return `${warps} warps with at most ${needs.join(' and ')}.`;
}

function occupancyCard({occupancy, byBlock}) {
  if (!occupancy && !byBlock.length) return [];
  const made = card('occupancy', 'Occupancy');
  if (occupancy) made.append(element('p', '', describeOccupancy(occupancy)));
  if (occupancy?.next) made.append(element('p', 'faint', describeStep(occupancy.next)));
  if (byBlock.length < 2) return made;
  const chart = element('div', 'chart', byBlock.map((each) => {
    const bar = element('div', each.threads === occupancy?.threads ? 'chosen' : '');
    bar.style.height = `${100 * each.warps / each.maxWarps}%`;
    bar.title = describeOccupancy(each);
    return bar;
  }));
  const labels = [byBlock[0].threads, 'warps by block size', grouped(byBlock.at(-1).threads)];
  made.append(chart, element('div', 'axis', labels.map((label) => element('span', '', label))));
  return made;
}

function mixCard({mix}) {
  if (!mix.length) return [];
  const counts = mix.map(([group, kind, count]) => [grouped(count), `${spaced(group)} ${kind}`]);
  return card('mix', 'Instruction mix', definitions(counts));
}

function adviceCard({advice}, linkTo) {
  const items = advice.map(([message, evidence, places]) => element('div', 'advice',
    element('p', '', message), element('p', 'faint', evidence), places.filter(Boolean).map(linkTo)));
  return card('advice', 'Advice', items.length ? items : element('p', 'faint', 'None.'));
}

/** `linkTo` makes a link to a place in the source. */
function overviewCards(kernel, linkTo) {
  return [resourcesCard(kernel), occupancyCard(kernel), mixCard(kernel), adviceCard(kernel, linkTo)].flat();
}
