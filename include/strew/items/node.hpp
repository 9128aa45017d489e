// The protocol of lazy items, and the bases that give a new node all that it does not define itself.
//
// Items are a tree whose leaves are arrays. A node is written once, in one file, and serves both back ends. It has two
// forms: tests/behaviour/direct/new_nodes_test.cpp has short examples of both.
//
// 1. The description, `x_items`, is what the user builds. It stays on the host, and derives from item_node. It only
//    refers to its arrays: a public function wraps it in an `owning` (core/owning.hpp), which keeps temporaries alive.
//
//     using value_type;
//     static constexpr bool on_device;               // Whether an array is typed as device memory
//     static constexpr size_t arrays;                // How many arrays list_inputs adds
//     geometry shape;                                // Set by place(). Only its extents count.
//     int rank() const;
//     std::optional<int64_t> count(int axis) const;  // The number of items, if it is known without reading memory
//     bool is_shared(int axis) const;                // Whether one row serves any number of items, as a bias does
//     const geometry* id_shape() const;              // The shape of the ids that gather the items, or null
//     void repeat(int64_t times);                    // Before place(): adds a leading axis that broadcasts
//     void place(const item_site&);                  // Checks the shapes against a call, or throws
//     void list_inputs(argument_list&) const;        // Lists the arrays, for the checks and for merging axes
//     void for_each_lookup(f);                       // Shows the back end the gathered and expanded nodes
//     auto batches(const layout&) const;             // Makes the second form. This alone has no default.
//
// 2. The kernel form, `x_rows`, is trivially copyable, and derives from node_rows. rows[batch] is the same tree with a
//    batch picked. That tree reads item i in three steps:
//
//     auto ref = rows.look_up(i, is_present);    // Reads ids and weights. Clears is_present if the item is dropped.
//     auto raw = rows.load<Lanes>(ref, column);  // Loads Lanes::count columns of a present item, and computes nothing.
//     auto values = rows.values<Lanes>(ref, raw);
//
// CUDA takes the steps apart: one lane looks an item up for its neighbours, and loads run ahead of the arithmetic. So
// `ref` is trivially copyable, and look_up reads nothing if is_present is already false. The CPU asks rows.has(i), and
// then rows[i].load<Lanes>(column), which is the three steps in a row. Where the tree is a table, i is a `lookup`.
//
// `Lanes` comes from the back end, and is one value, a CPU's vector or a GPU thread's pack. A node computes with
// Lanes::of<T>, Lanes::broadcast, cast, add and multiply. A function of values alone needs no node: see lanewise.hpp.
//
// A kernel form must define with_children(children...), which returns the same node over other children. Picking a
// batch and the back ends' rewrites of the tree follow from it. core/rows.hpp describes the traits and the hints for
// prefetching, whose defaults combine those of the children. A node whose children see another index than its own, as
// a table does, defines has, look_up and those hints: see gathered.hpp.
#pragma once

#include <initializer_list>
#include <optional>

#include "../core/arguments.hpp"
#include "../core/options.hpp"
#include "../core/rows.hpp"
#include "../core/tuple.hpp"

namespace strew::detail {

/// The place of some items in a call.
struct item_site {
  int axis;  // The reduced axis, along which items are counted
  int64_t count;
  const settings& asked;
};

/// Throws unless `count`, the number of entries of the array `name`, is the number of items.
void check_item_count(const char* name, int64_t count, const item_site& site);

/// `shape` with a new first axis.
geometry with_leading_axis(const geometry& shape, int64_t extent, int64_t stride);

/// The number of items with which to place an operand that is not shared. Throws if it lacks the reduced axis.
int64_t operand_count(int rank, std::optional<int64_t> count, const item_site& site);

/// Places one of several items that broadcast. Where their `ranks_differ`, a wrong count is likely a wrong shape. The
/// items then keep their own, so that the error can show all shapes.
template <class Items>
void place_operand(Items& items, const item_site& site, bool ranks_differ) {
  int64_t count = site.count;
  if (items.is_shared(site.axis)) {
    count = 1;
  } else if (ranks_differ) {
    count = operand_count(items.rank(), items.count(site.axis), site);
  }
  items.place({site.axis, count, site.asked});
}

/// The shape that placed operands broadcast to. Their axes line up from the left. Throws if there is none.
geometry common_shape(std::initializer_list<const geometry*> shapes, const item_site& site);

/// Throws if items of this shape have too many elements to count.
void check_item_size(const geometry& shape);

/// The base of all descriptions. Its members are those of a leaf.
struct described_items : expressions::operand {
  static bool is_shared(int /*axis*/) { return false; }
  static const geometry* id_shape() { return nullptr; }

  template <class F>
  static void for_each_lookup(const F& /*f*/) {}
};

template <class First, class... Others>
struct first_of : type_tag<First> {};

template <class Indices, class... Children>
struct basic_item_node;

/// The base of a description with children. Each member passes on to them, and their shapes broadcast.
template <class... Children>
using item_node = basic_item_node<std::index_sequence_for<Children...>, Children...>;

template <size_t... I, class... Children>
struct basic_item_node<std::index_sequence<I...>, Children...> : described_items {
  using value_type = typename first_of<Children...>::type::value_type;
  static constexpr bool on_device = (Children::on_device || ...);
  static constexpr size_t arrays = (Children::arrays + ...);

  tuple<Children...> children;
  geometry shape;

  explicit basic_item_node(const Children&... given) : children{{{given}...}} {}

  /// The first child.
  const typename first_of<Children...>::type& child() const { return detail::at<0>(children); }

  int rank() const { return greatest_of(detail::at<I>(children).rank()...); }

  /// The first count of a child. One that is shared counts only if all are.
  std::optional<int64_t> count(int axis) const {
    const bool are_shared = shares_children(axis);
    std::optional<int64_t> counted;
    const auto ask = [&](const auto& items) {
      if (!counted && (are_shared || !items.is_shared(axis))) counted = items.count(axis);
    };
    (ask(detail::at<I>(children)), ...);
    return counted;
  }

  bool shares_children(int axis) const { return (detail::at<I>(children).is_shared(axis) && ...); }

  /// Ids of rank 1 are passed over, since weights of rank 1 fit any items.
  const geometry* id_shape() const {
    for (const geometry* ids : {detail::at<I>(children).id_shape()...}) {
      if (ids != nullptr && ids->rank > 1) return ids;
    }
    return nullptr;
  }

  void repeat(int64_t times) { (detail::at<I>(children).repeat(times), ...); }

  void place(const item_site& site) {
    if constexpr (sizeof...(I) == 1) {
      detail::at<0>(children).place(site);
      shape = child().shape;
    } else {
      const bool ranks_differ = ((detail::at<I>(children).rank() != child().rank()) || ...);
      (detail::place_operand(detail::at<I>(children), site, ranks_differ), ...);
      shape = common_shape({&detail::at<I>(children).shape...}, site);
    }
  }

  void list_inputs(argument_list& inputs) const { (detail::at<I>(children).list_inputs(inputs), ...); }

  template <class F>
  void for_each_lookup(const F& f) {
    (detail::at<I>(children).for_each_lookup(f), ...);
  }
};

/// A row that has been looked up. It refers to its node.
template <class Node, class Ref>
struct node_row {
  const Node& node;
  Ref ref;

  template <class Lanes>
  STREW_DETAIL_INLINE auto load(int64_t column) const {
    return node.template values<Lanes>(ref, node.template load<Lanes>(ref, column));
  }
};

/// Whether a kernel form drops items by their weights, so that two sets of weights may keep different items.
template <class Rows, class = void>
inline constexpr bool drops_by_weight = false;
template <class Rows>
inline constexpr bool drops_by_weight<Rows, std::enable_if_t<Rows::has_dropping_weights>> = true;

template <class Node, class Indices, class... Children>
struct basic_node_rows;

/// The base of the kernel form `Node`. Its children are other kernel forms, and its ids or weights (entries.hpp).
template <class Node, class... Children>
using node_rows = basic_node_rows<Node, std::index_sequence_for<Children...>, Children...>;

template <class Node, size_t... I, class... Children>
struct basic_node_rows<Node, std::index_sequence<I...>, Children...> {
  using value_type = typename first_of<Children...>::type::value_type;
  using lane_types = joined_t<typename Children::lane_types...>;
  static constexpr bool is_leaf = false;
  static constexpr bool is_elementwise = false;
  static constexpr bool has_columns = true;  // Whether the columns of its children pass through lanes
  static constexpr bool is_addressable = (Children::is_addressable && ...);
  static constexpr bool is_indirect = (Children::is_indirect || ...);
  static constexpr bool has_weights = (Children::has_weights || ...);
  static constexpr bool has_dropping_weights = (drops_by_weight<Children> || ...);
  static constexpr bool has_user_function = (Children::has_user_function || ...);
  static constexpr bool broadcasts = (Children::broadcasts || ...);
  static constexpr int64_t column_bytes = greatest_of(Children::column_bytes...);
  static constexpr int pack_columns = -greatest_of(-Children::pack_columns...);

  tuple<Children...> children;

  /// The first child.
  STREW_DETAIL_INLINE const typename first_of<Children...>::type& child() const { return detail::at<0>(children); }

  /// The same node over f(child) of each child.
  template <class F>
  auto map_children(const F& f) const {
    return node().with_children(f(detail::at<I>(children))...);
  }

  STREW_DETAIL_INLINE auto operator[](const batch_index& batch) const {
    return node().with_children(detail::at<I>(children)[batch]...);
  }

  /// Whether the node itself keeps an item. A node that drops items defines this, and sets is_indirect.
  STREW_DETAIL_INLINE static constexpr bool keeps(int64_t /*item*/) { return true; }

  template <class Index>
  STREW_DETAIL_INLINE bool has(Index item) const {
    return node().keeps(item) && (detail::at<I>(children).has(item) && ...);
  }

  // The three steps pass on to the first child, so a node that reads the columns of several defines all three.
  // `Flag` is bool or known_present.

  template <class Index, class Flag>
  STREW_DETAIL_INLINE auto look_up(Index item, Flag& is_present) const {
    is_present = is_present && node().keeps(item);
    return child().look_up(item, is_present);
  }

  template <class Lanes, class Ref>
  STREW_DETAIL_INLINE auto load(const Ref& ref, int64_t column) const {
    return child().template load<Lanes>(ref, column);
  }

  template <class Lanes, class Ref, class Raw>
  STREW_DETAIL_INLINE auto values(const Ref& ref, const Raw& raw) const {
    return child().template values<Lanes>(ref, raw);
  }

  /// The row of an item for which has() is true.
  template <class Index>
  STREW_DETAIL_INLINE auto operator[](Index item) const {
    known_present is_present;
    return node_row<Node, decltype(node().look_up(item, is_present))>{node(), node().look_up(item, is_present)};
  }

  template <class Index, class F>
  STREW_DETAIL_INLINE void locate(Index item, const F& f) const {
    (detail::at<I>(children).locate(item, f), ...);
  }

  template <class Index, class F>
  STREW_DETAIL_INLINE void locate_entries(Index item, const F& f) const {
    (detail::at<I>(children).locate_entries(item, f), ...);
  }

  template <class F>
  STREW_DETAIL_INLINE void locate_own(int64_t item, const F& f) const {
    (detail::at<I>(children).locate_own(item, f), ...);
  }

  template <class F>
  void for_each_array(const F& f) const {
    (detail::at<I>(children).for_each_array(f), ...);
  }

 private:
  STREW_DETAIL_INLINE const Node& node() const { return static_cast<const Node&>(*this); }
};

/// The base of a kernel form whose rows hold one T in all their columns. Its look_up returns that T. No columns of its
/// children pass through lanes, so their types and strides do not limit the lanes.
template <class Node, class T, class... Children>
struct uniform_rows : node_rows<Node, Children...> {
  using value_type = T;
  using lane_types = type_list<T>;
  static constexpr bool has_columns = false;
  static constexpr bool is_addressable = true;
  static constexpr int pack_columns = pack_bytes;

  struct nothing {};

  template <class Lanes>
  STREW_DETAIL_INLINE static nothing load(const T& /*value*/, int64_t /*column*/) {
    return {};
  }

  template <class Lanes>
  STREW_DETAIL_INLINE static auto values(const T& value, nothing /*raw*/) {
    return cast<typename Lanes::template of<T>>(value);
  }

  template <class F>
  static void for_each_array(const F& /*f*/) {}
};

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "node.inl"
#endif
