// Dart's own library at work: collections, generators, big integers, run-time type
// checks, dynamic calls and exceptions.
import 'dart:collection';
import 'dart:typed_data';

var seed = 1;
int random(int limit) => (seed = seed * 48271 % 2147483647) % limit;
int digest(Iterable<int> numbers) => numbers.fold(0, (hash, n) => hash * 31 + n);

sealed class Term {}

class Number extends Term {
  Number(this.value);
  final num value;
}

class Apply extends Term {
  Apply(this.operation, this.operands);
  final Function operation;
  final List<Term> operands;
}

class TooLarge implements Exception {
  TooLarge(this.value);
  final num value;
}

final operations = <Function>[
  (num a, num b) => a + b,
  (num a, [num b = 1.5]) => a * b,
  (int a, int b) => a ~/ b,
  (num a, num b) => a > 40 ? throw TooLarge(a) : a - b,
];

Term term(int depth) => depth == 0
    ? Number(random(9))
    : Apply(operations[random(4)], [for (var i = random(12) == 0 ? 1 : 2; i > 0; i--) term(depth - 1)]);

var visits = 0;
num evaluate(Term term) {
  try {
    return switch (term) {
      Number(:final value) => value,
      Apply(:final operation, operands: [final a]) => operation(evaluate(a)),
      Apply(:final operation, :final operands) => operation(evaluate(operands[0]), evaluate(operands[1])),
    };
  } finally {
    visits++;
  }
}

Iterable<List<T>> permutations<T>(List<T> items) sync* {
  if (items.isEmpty) yield [];
  for (final (i, item) in items.indexed) {
    yield* permutations([...items]..removeAt(i)).map((rest) => [item, ...rest]);
  }
}

void main() {
  const size = int.fromEnvironment('size');
  final tree = SplayTreeMap<int, Set<(int, bool)>>(), queue = Queue<Float64List>();
  for (var i = 0; i < size; i++) {
    tree.putIfAbsent(random(size ~/ 4), () => {}).add((random(5), i.isEven));
    if (i % 7 == 0) tree.remove(tree.firstKeyAfter(random(size ~/ 4)));
    queue.add(Float64List(1 + random(40))..last = i / 3);
    if (queue.length > size ~/ 10) queue.removeFirst();
  }
  final entries = tree.entries.toList()..sort((a, b) => (a.value.length - b.value.length) * size + a.key - b.key);
  print('tree ${digest(entries.map((e) => e.key))}, queue ${digest(queue.map((list) => list.last.round()))}');

  var (sum, large, mistyped, miscalled, divided) = (0, 0, 0, 0, 0);
  for (var i = 0; i < size ~/ 8; i++) {
    try {
      sum += evaluate(term(3)).floor();
    } on TooLarge catch (e) {
      large += e.value.toInt();
    } on TypeError {
      mistyped++;
    } on NoSuchMethodError {
      miscalled++;
    } on UnsupportedError {
      divided++;
    }
  }
  print('terms $sum $large $mistyped $miscalled $divided $visits');

  print('permutations ${digest(permutations([1, 2, 3, 4, 5, 6, 7]).take(size ~/ 10).map(digest))}');
  final prime = (BigInt.one << 127) - BigInt.one;
  print('power ${BigInt.from(3).pow(size ~/ 4).modInverse(prime)}');
}
