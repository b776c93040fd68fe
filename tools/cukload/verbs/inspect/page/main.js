// Links the panes to each other, and shows the kernel that is picked.

const byId = (id) => document.getElementById(id);
const {title, kernels, files} = JSON.parse(byId('data').textContent);

const fileOf = (place) => place.split(':')[0];
const baseName = (file) => files[file].name.split('/').pop();
const placeName = (place) => `${baseName(fileOf(place))}:${place.split(':')[1]}`;

function option(text, value) { return Object.assign(element('option', '', text), {value}); }

/** One kernel's page. Hovering leads the other panes until a click or a key holds a line. */
class KernelView {
  constructor(kernel) {
    const places = [...kernel.sass, ...kernel.ptx].flatMap(([source, callSite]) => [callSite, source]);
    this.placesWithCode = new Set(places.filter(Boolean));
    this.held = false;
    this.addSource();
    if (kernel.ptx.length) this.ptx = new Pane('ptx', 'PTX').fill(ptxRows(kernel.ptx));
    if (kernel.sass.length) this.addSass(kernel.sass);
    this.panes = [this.source, this.ptx, this.sass].filter(Boolean);
    for (const pane of this.panes) this.listen(pane);

    byId('signature').textContent = byId('signature').title = visible(kernel.signature);
    byId('overview').replaceChildren(...overviewCards(kernel, (place) => this.placeLink(place)));
    byId('panes').replaceChildren(...this.panes.map((pane) => pane.section));
    this.source?.reveal([this.source.rows.findIndex((row) => row.hasCode)]);
    this.release();
  }

  addSource() {
    const readable = [...new Set([...this.placesWithCode].map(fileOf))].filter((file) => files[file].lines);
    if (!readable.length) return;
    this.picker = element('select', '', readable.map((file) => option(baseName(file), file)));
    this.picker.setAttribute('aria-label', 'Source file');
    this.picker.onchange = () => this.showFile(this.picker.value);
    this.source = new Pane('source', 'Source', this.picker);
    this.readable = new Set(readable);
    this.showFile(readable[0]);
  }

  addSass(sass) {
    const rows = sassRows(sass, (index, setters) => this.followWait(index, setters));
    this.rowOfAddress = new Map(rows.map((row, index) => [row.address, index]));
    this.sass = new Pane('sass', 'SASS').fill(rows, sassLegend());
  }

  showFile(file) {
    if (file === this.file || !this.readable?.has(file)) return;
    this.file = this.picker.value = file;
    this.picker.title = visible(files[file].name);
    this.source.fill(sourceRows(file, files[file].lines, this.placesWithCode));
  }

  listen(pane) {
    pane.list.onmousemove = ({target}) => this.hover(pane, pane.indexOf(target));
    pane.list.onmouseleave = () => this.markPlace('hovered', null);
    pane.list.onclick = ({target}) => this.hold(pane, pane.indexOf(target));
    pane.list.onkeydown = (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && this.press(pane, event.key)) event.preventDefault();
    };
  }

  /** The innermost of a row's places that is in the file on show, or else the outermost. */
  placeOf({places}) { return places.find((place) => fileOf(place) === this.file) ?? places.at(-1); }

  /** Marks a place's rows in every pane, and scrolls to them in `scrolled`. */
  markPlace(name, place, scrolled = []) {
    for (const pane of this.panes) pane.mark(name, pane.at(place));
    for (const pane of scrolled) pane.reveal(pane.marked(name));
  }

  others(pane) { return this.panes.filter((other) => other !== pane); }

  hover(pane, index) {
    if (index === undefined) return;
    this.markPlace('hovered', this.placeOf(pane.rows[index]), this.held ? [] : this.others(pane));
  }

  holdPlace(place, scrolled) {
    this.release();
    this.held = true;
    if (place) this.showFile(fileOf(place));
    this.markPlace('marked', place, scrolled);
  }

  hold(pane, index) {
    const row = pane.rows[index];
    if (!row) return;
    this.holdPlace(this.placeOf(row), this.others(pane));
    pane.mark('current', [index]);
    pane.reveal([index]);
    const waits = row.waits ?? [];
    if (waits.length) pane.mark('awaited', this.rowsAt(waits.flatMap(([, setters]) => setters)));
    const places = row.places.flatMap((place, depth) => [depth ? 'inlined at ' : '', this.placeLink(place)]);
    this.say(places.length ? places : 'No source line. ', waits.flatMap((wait) => this.describeWait(wait)));
  }

  release() {
    this.held = false;
    for (const pane of this.panes) for (const name of ['marked', 'current', 'awaited']) pane.mark(name, []);
    if (!this.panes.length) this.say('There is no listing of this kernel.');
    else if (!this.placesWithCode.size) this.say('This code has no line information. Compile it with -lineinfo to link the panes.');
    else if (!this.source) this.say(`Its source couldn't be read: ${files[fileOf([...this.placesWithCode][0])].name}`);
    else this.say('Point at a line to see its code. Click to hold it.');
  }

  say(...content) { byId('status').replaceChildren(element('p', '', ...content)); }

  placeLink(place) {
    return link(placeName(place), () => {
      this.holdPlace(place, this.panes);
      this.say(placeName(place));
      this.panes[0]?.list.focus();
    });
  }

  rowsAt(addresses) {
    return addresses.map((address) => this.rowOfAddress.get(address)).filter((index) => index !== undefined);
  }

  describeWait([barrier, setters]) {
    const links = this.rowsAt(setters).map((index) => {
      const {address, opcode} = this.sass.rows[index];
      return link(`${hex(address)} ${opcode}`, () => {
        this.hold(this.sass, index);
        this.sass.list.focus();
      });
    });
    return [`waits on barrier ${barrier} ${links.length ? 'for ' : ''}`, ...links];
  }

  followWait(index, setters) {
    this.hold(this.sass, index);
    this.sass.mark('awaited', this.rowsAt(setters));
    this.sass.reveal(this.rowsAt(setters));
  }

  /** Returns whether the key means anything here. */
  press(pane, key) {
    const marked = pane.marked('marked');
    const [current] = pane.marked('current');
    const from = current ?? marked[0] ?? Math.ceil(pane.list.scrollTop / rowHeight);
    const step = current === undefined ? 0 : 1;
    const targets = new Map([
      ['ArrowDown', from + step],
      ['ArrowUp', from - step],
      ['PageDown', from + pane.rowsInView],
      ['PageUp', from - pane.rowsInView],
      ['Home', 0],
      ['End', pane.rows.length - 1],
      ['n', marked.find((index) => index > from) ?? marked[0]],
      ['p', marked.findLast((index) => index < from) ?? marked.at(-1)],
      ['w', pane.marked('awaited').at(-1)],
    ]);
    const target = targets.get(key);
    if (target !== undefined) this.hold(pane, Math.max(0, Math.min(target, pane.rows.length - 1)));
    return targets.has(key);
  }
}

let view;
const showKernel = () => { view = new KernelView(kernels[byId('kernel').value]); };

document.title = byId('title').textContent = byId('title').title = visible(title);
kernels.forEach(({name, signature, arch}, index) => {
  const overloaded = kernels.some((other) => other.name === name && other.signature !== signature);
  byId('kernel').append(option(`${overloaded ? signature : name} · ${arch}`, index));
});
byId('kernel').onchange = showKernel;
byId('fold').onclick = () => {
  byId('overview').hidden = !byId('overview').hidden;
  byId('fold').setAttribute('aria-expanded', !byId('overview').hidden);
};
document.onkeydown = ({key}) => {
  if (key === 'Escape') view?.release();
};
if (kernels.length) showKernel();
else byId('status').textContent = 'There are no kernels.';
