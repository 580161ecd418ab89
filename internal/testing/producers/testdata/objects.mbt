// Trees, closures, trait objects, arrays, strings, cycles and errors on the GC heap.
// The compiler comes without its library, so this starts from the intrinsics.
fn put(byte : Int) = "test" "put"
fn add(a : Int, b : Int) -> Int = "%i32_add"
fn mul(a : Int, b : Int) -> Int = "%i32_mul"
fn div(a : Int, b : Int) -> Int = "%i32_div"
fn rem(a : Int, b : Int) -> Int = "%i32_mod"
fn and_(a : Int, b : Int) -> Int = "%i32_land"
fn compare(a : Int, b : Int) -> Int = "%i32_compare"
fn to_double(a : Int) -> Double = "%i32_to_f64"
fn to_int(a : Double) -> Int = "%f64_to_i32"
fn times(a : Double, b : Double) -> Double = "%f64_mul"
fn length(s : String) -> Int = "%string_length"
fn code_at(s : String, i : Int) -> Int = "%string_get"
fn[T] make(n : Int, value : T) -> FixedArray[T] = "%fixedarray.make"
fn[T] get(a : FixedArray[T], i : Int) -> T = "%fixedarray.get"
fn[T] set(a : FixedArray[T], i : Int, value : T) -> Unit = "%fixedarray.set"

fn less(a : Int, b : Int) -> Bool { compare(a, b) is -1 }
fn mix(hash : Int, n : Int) -> Int { and_(add(mul(hash, 31), n), 0xfffffff) }

fn repeat(n : Int, body : (Int) -> Unit) -> Unit {
  for i = 0; less(i, n); i = add(i, 1) { body(i) }
}

fn put_decimal(n : Int) -> Unit {
  if less(9, n) { put_decimal(div(n, 10)) }
  put(add(48, rem(n, 10)))
}

fn report(label : String, n : Int) -> Unit {
  repeat(length(label), i => put(code_at(label, i)))
  put(32)
  put_decimal(n)
  put(10)
}

fn generator(seed : Int) -> (Int) -> Int {
  let mut state = seed
  limit => {
    state = and_(add(mul(state, 1103515245), 12345), 0x7fffffff)
    rem(div(state, 256), limit)
  }
}

// A persistent red-black tree.
enum Colour { Red; Black }
enum Tree[V] { Leaf; Node(Colour, Tree[V], (Int, V), Tree[V]) }

fn[V] balance(tree : Tree[V]) -> Tree[V] {
  match tree {
    Node(Black, Node(Red, Node(Red, a, x, b), y, c), z, d)
    | Node(Black, Node(Red, a, x, Node(Red, b, y, c)), z, d)
    | Node(Black, a, x, Node(Red, Node(Red, b, y, c), z, d))
    | Node(Black, a, x, Node(Red, b, y, Node(Red, c, z, d))) =>
      Node(Red, Node(Black, a, x, b), y, Node(Black, c, z, d))
    _ => tree
  }
}

fn[V] insert(tree : Tree[V], key : Int, value : V) -> Tree[V] {
  fn into(tree : Tree[V]) -> Tree[V] {
    match tree {
      Leaf => Node(Red, Leaf, (key, value), Leaf)
      Node(colour, left, entry, right) =>
        match compare(key, entry.0) {
          0 => Node(colour, left, (key, value), right)
          1 => balance(Node(colour, left, entry, into(right)))
          _ => balance(Node(colour, into(left), entry, right))
        }
    }
  }
  match into(tree) {
    Node(_, left, entry, right) => Node(Black, left, entry, right)
    Leaf => Leaf
  }
}

fn[V, S] fold(tree : Tree[V], state : S, step : (S, Int, V) -> S) -> S {
  match tree {
    Leaf => state
    Node(_, left, (key, value), right) => fold(right, step(fold(left, state, step), key, value), step)
  }
}

trait Shape { area(Self) -> Int }
struct Circle { radius : Double }
struct Pair { first : &Shape; second : &Shape }
impl Shape for Circle with area(self) { to_int(times(3.14159, times(self.radius, self.radius))) }
impl Shape for Pair with area(self) { mix(self.first.area(), self.second.area()) }
impl Shape for String with area(self) { length(self) }

fn shape(random : (Int) -> Int) -> &Shape {
  match random(4) {
    0 => Pair::{ first: shape(random), second: shape(random) } as &Shape
    1 => "a label"
    _ => Circle::{ radius: to_double(random(100)) }
  }
}

enum Expr { Number(Int); Variable; Sum(Expr, Expr); Quotient(Expr, Expr); Let(Expr, Expr) }
suberror Failure { ByZero(Expr); Unbound }

fn expression(random : (Int) -> Int, depth : Int) -> Expr {
  let operand = () => expression(random, add(depth, -1))
  match (depth, random(6)) {
    (0, 0) => Variable
    (0, _) => Number(random(30))
    (_, 0) => Quotient(operand(), operand())
    (_, 1 | 2) => Let(operand(), operand())
    _ => Sum(operand(), operand())
  }
}

fn evaluate(e : Expr, bound : Int?) -> Int raise Failure {
  match (e, bound) {
    (Number(n), _) | (Variable, Some(n)) => n
    (Variable, None) => raise Unbound
    (Sum(a, b), _) => add(evaluate(a, bound), evaluate(b, bound))
    (Let(a, b), _) => evaluate(b, Some(evaluate(a, bound)))
    (Quotient(a, b), _) =>
      match evaluate(b, bound) {
        0 => raise ByZero(a)
        divisor => div(evaluate(a, bound), divisor)
      }
  }
}

struct Link { mut next : Link?; payload : FixedArray[Int] }

// Every third link leaves a ring, until one is left.
fn survivor(n : Int) -> Int {
  let last = Link::{ next: None, payload: make(1, 0) }
  let mut at = last
  repeat(add(n, -1), i => at = { next: Some(at), payload: make(add(rem(i, 9), 1), add(i, 1)) })
  last.next = Some(at)
  repeat(add(n, -1), _ => if at.next is Some({ next: Some(before), .. }) && before.next is Some(gone) {
    before.next = gone.next
    at = before
  })
  get(at.payload, 0)
}

// With a large size, this allocates enough for many collections.
fn run(size : Int) -> Unit {
  let random = generator(size)
  let versions : FixedArray[Tree[&Shape]] = make(8, Leaf)
  repeat(size, i => set(versions, rem(add(i, 1), 8), insert(get(versions, rem(i, 8)), random(size), shape(random))))
  repeat(8, i => report("tree", fold(get(versions, i), 0, (hash, key, value) => mix(mix(hash, key), value.area()))))
  let outcomes = make(3, 0)
  repeat(div(size, 4), _ => {
    let (kind, n) = (0, evaluate(expression(random, 3), None)) catch {
      Unbound => (1, 1)
      ByZero(dividend) => (2, evaluate(dividend, Some(7)) catch { _ => 1 })
    }
    set(outcomes, kind, add(get(outcomes, kind), n))
  })
  repeat(3, i => report("outcome", get(outcomes, i)))
  report("survivor", survivor(size))
}

fn size() -> Int = "test" "size"

fn main { run(size()) }
