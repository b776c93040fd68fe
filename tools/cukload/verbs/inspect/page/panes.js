// The three listings. A place is "file number:line"; a row has up to two, the innermost first.

const rowHeight = 18;  // As in page.css.
const chunkRows = 100;

const hex = (address) => address.toString(16).padStart(4, '0');
const textColumns = (text) => visible(text).replace(/[^ -~]/g, '    ').length;

/** A scrolling list of rows, each {places, cells, columns}, that can be marked by place. */
class Pane {
  constructor(id, name, ...heading) {
    this.list = element('div', 'rows');
    this.list.tabIndex = 0;
    this.list.setAttribute('role', 'group');
    this.list.setAttribute('aria-label', name);
    const fold = link('hide', () => { fold.textContent = this.section.classList.toggle('folded') ? 'show' : 'hide'; });
    this.section = element('section', 'pane',
      element('div', 'heading', element('h2', '', name), heading, fold), this.list);
    this.section.id = id;
  }

  fill(rows, legend = null) {
    Object.assign(this, {rows, legend, byPlace: new Map(), marks: new Map(), indices: new Map()});
    const width = `${rows.reduce((most, row) => Math.max(most, row.columns), 0) + 9}ch`;
    this.list.replaceChildren(...legend ? [legend] : []);
    if (legend) legend.style.minWidth = width;
    let chunk;
    rows.forEach((row, index) => {
      if (index % chunkRows === 0) {
        chunk = this.list.appendChild(element('div', 'chunk'));
        chunk.style.width = width;
        chunk.style.height = `${Math.min(chunkRows, rows.length - index) * rowHeight}px`;
      }
      row.element = chunk.appendChild(element('div', row.hasCode ? 'row has-code' : 'row', row.cells));
      this.indices.set(row.element, index);
      for (const place of row.places) {
        if (!this.byPlace.has(place)) this.byPlace.set(place, []);
        this.byPlace.get(place).push(index);
      }
    });
    return this;
  }

  indexOf(target) { return this.indices.get(target.closest('.row')); }
  at(place) { return this.byPlace.get(place) ?? []; }
  marked(name) { return this.marks.get(name) ?? []; }

  /** Moves the class `name` to these rows. */
  mark(name, indices) {
    for (const index of this.marked(name)) this.rows[index].element.classList.remove(name);
    for (const index of indices) this.rows[index].element.classList.add(name);
    this.marks.set(name, indices);
  }

  get rowsInView() { return Math.floor(this.list.clientHeight / rowHeight) - (this.legend ? 1 : 0); }

  /** Scrolls to the first of these rows, unless one is in view. */
  reveal(indices) {
    const first = Math.ceil(this.list.scrollTop / rowHeight);
    const count = this.rowsInView;
    if (!indices.length || indices.some((index) => index >= first && index < first + count)) return;
    this.list.scrollTop = (indices[0] - Math.floor(count / 3)) * rowHeight;
  }
}

const distinctPlaces = (...places) => [...new Set(places.filter(Boolean))];

function textRow(index, text, places) {
  return {places, cells: [element('span', 'number', index + 1), element('span', '', text)], columns: textColumns(text)};
}

function sourceRows(file, lines, placesWithCode) {
  return lines.map((text, index) => {
    const place = `${file}:${index + 1}`;
    return {...textRow(index, text, [place]), hasCode: placesWithCode.has(place)};
  });
}

function ptxRows(ptx) {
  return ptx.map(([source, callSite, text], index) => textRow(index, text, distinctPlaces(source, callSite)));
}

/** `followWait` is given a row's index and the addresses that one of its waits is for. */
function sassRows(sass, followWait) {
  const rows = [];
  for (const [source, callSite, address, label, predicate, opcode, operands, stall, yields, write, read, waits, spill]
    of sass) {
    if (label) {
      rows.push({places: [], cells: [element('span', 'number'), element('span', 'label', `${label}:`)],
        columns: textColumns(label)});
    }
    const index = rows.length;
    const waitLinks = waits.map(([barrier, setters]) => {
      const made = link(barrier, () => followWait(index, setters));
      made.tabIndex = -1;  // Tab goes from pane to pane. The status line has these links too.
      return made;
    });
    const sets = [write === null ? '' : `w${write}`, read === null ? '' : `r${read}`].join(' ').trim();
    const cells = [
      element('span', 'number', hex(address)),
      element('span', 'stall', `${String(stall).padStart(2)}${yields ? ' y' : ''}`),
      element('span', 'sets', sets),
      element('span', 'waits', waitLinks),
      element('span', '', predicate && `${predicate} `, element('span', 'opcode', opcode), ` ${operands}`),
    ];
    if (spill) cells.push(element('span', 'spill', '  spill'));
    const columns = 29 + textColumns(predicate + opcode + operands);
    rows.push({places: distinctPlaces(source, callSite), cells, columns, address, opcode, waits});
  }
  return rows;
}

function sassLegend() {
  const columns = [
    ['number', 'addr', "Bytes from the kernel's start"],
    ['stall', 'stall', 'Cycles before the next instruction may issue; y: the warp yields'],
    ['sets', 'sets', 'The barriers that it holds until its result is written (w) or its operands are read (r)'],
    ['waits', 'waits', 'The barriers that it waits for. Click one to see what set it'],
  ];
  return element('div', 'row legend',
    columns.map(([className, name, title]) => Object.assign(element('span', className, name), {title})));
}
