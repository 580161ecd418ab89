// Objects, closures, arrays and strings, in ECMAScript 5. Nothing throws: the build has no longjmp.
var seed = 1;
function random(limit) { return (seed = seed * 16807 % 2147483647) % limit; }

function Heap(before) { this.items = []; this.before = before; }
Heap.prototype.push = function (item) {
  var items = this.items, i = items.length;
  for (; i > 0 && this.before(item, items[i - 1 >> 1]); i = i - 1 >> 1) items[i] = items[i - 1 >> 1];
  items[i] = item;
};
Heap.prototype.pop = function () {
  var items = this.items, top = items[0], last = items.pop(), i = 0;
  for (var child = 1; child < items.length; i = child, child = 2 * i + 1) {
    if (child + 1 < items.length && this.before(items[child + 1], items[child])) child++;
    if (!this.before(items[child], last)) break;
    items[i] = items[child];
  }
  if (items.length) items[i] = last;
  return top;
};

function shortestPaths(count) {
  var nodes = [], total = 0, queue = new Heap(function (a, b) { return a.cost < b.cost; });
  while (nodes.length < count) nodes.push({ edges: [], done: false });
  nodes.forEach(function (node) {
    while (node.edges.length < 4) node.edges.push({ to: nodes[random(count)], cost: 1 + random(99) });
  });
  for (queue.push({ to: nodes[0], cost: 0 }); queue.items.length;) {
    var step = queue.pop();
    if (step.to.done) continue;
    step.to.done = true;
    total += step.cost;
    step.to.edges.forEach(function (edge) { queue.push({ to: edge.to, cost: step.cost + edge.cost }); });
  }
  return total;
}

function editDistance(a, b) {
  var row = [];
  for (var j = 0; j <= b.length; j++) row[j] = j;
  for (var i = 0; i < a.length; i++) {
    var diagonal = row[0]++;
    for (j = 1; j <= b.length; j++) {
      var best = Math.min(row[j] + 1, row[j - 1] + 1, diagonal + (a[i] === b[j - 1] ? 0 : 1));
      diagonal = row[j];
      row[j] = best;
    }
  }
  return row[b.length];
}

function words(count) {
  var all = [];
  while (all.length < count) all.push(random(1 + random(5000)).toString(36));
  return all.join(" ");
}

function commonest(text) {
  var counts = {};
  text.replace(/\w+/g, function (word) { counts[word] = (counts[word] || 0) + 1; });
  var entries = Object.keys(counts).map(function (word) { return { word: word, count: counts[word] }; });
  entries.sort(function (a, b) { return b.count - a.count || (a.word < b.word ? -1 : 1); });
  return JSON.parse(JSON.stringify(entries)).slice(0, 5);
}

JSON.stringify([shortestPaths(5000), editDistance(words(110), words(110)), commonest(words(24000))]);
