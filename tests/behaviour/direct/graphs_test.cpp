// Graphs, the lists of plans, and copy, against plain loops. Values are small integers, so that sums are exact.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string>

#include "support/direct_test.hpp"
#include "support/random.hpp"

namespace strew_test {
namespace {

// Edges in the caller's order.
struct edge_case {
  std::string name;
  std::int64_t sources;
  std::int64_t targets;
  longs source;
  ints target;

  std::int64_t edges() const { return length(source); }
};

// Node 0 of either side takes `hub_share` of the edges.
edge_case random_edge_case(const std::string& name, std::int64_t sources, std::int64_t targets, std::int64_t edges,
                           double hub_share = 0) {
  random_source random(name);
  edge_case made{name, sources, targets, {}, {}};
  for (std::int64_t e = 0; e < edges; ++e) {
    made.source.push_back(random.chance(hub_share) ? 0 : random.between(0, sources - 1));
    made.target.push_back(random.chance(hub_share) ? 0 : static_cast<int>(random.between(0, targets - 1)));
  }
  return made;
}

std::vector<edge_case> edge_cases() {
  return {{"no nodes", 0, 0, {}, {}},
          {"no edges", 3, 2, {}, {}},
          {"loops and repeats", 4, 4, {2, 0, 2, 1, 2}, {2, 1, 0, 1, 0}},
          random_edge_case("most nodes isolated", 700, 900, 40),
          random_edge_case("two sets", 30, 170, 1000),
          random_edge_case("a hub", 200, 200, 5000, 0.6)};
}

floats fractions(std::int64_t count) {
  floats values(to_size(count));
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = 1 / static_cast<float>(k % 1009 + 3);
  return values;
}

template <class Id>
longs stable_order_of(const std::vector<Id>& ids) {
  longs order(ids.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return ids[to_size(a)] < ids[to_size(b)]; });
  return order;
}

floats small_integers(std::int64_t count) {
  floats values(to_size(count));
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = static_cast<float>(k * 7 % 23) - 11;
  return values;
}

// The rows of `table` that ids[order[k]] name.
template <class Id>
floats rows_in_order(const floats& table, std::int64_t width, const std::vector<Id>& ids, const longs& order) {
  floats rows;
  for (const std::int64_t e : order) {
    const auto first = table.begin() + ids[to_size(e)] * width;
    rows.insert(rows.end(), first, first + width);
  }
  return rows;
}

// out[to[e]] += weight[e] * table[from[e]]
template <class From, class To>
floats propagated(const floats& table, std::int64_t width, const std::vector<From>& from, const std::vector<To>& to,
                  const floats& weight, std::int64_t rows) {
  floats out(to_size(rows * width));
  for (std::size_t e = 0; e < from.size(); ++e) {
    for (std::int64_t k = 0; k < width; ++k)
      out[to_size(to[e] * width + k)] += weight[e] * table[to_size(from[e] * width + k)];
  }
  return out;
}

class graphs : public direct_test {
 protected:
  // The arrays of ids are gone when this returns.
  template <class Policy>
  static auto graph_of(const Policy& policy, const edge_case& given) {
    return strew::make_graph(policy, place(given.source).view(), place(given.target).view(), given.sources,
                             given.targets);
  }

  static buffer<float> garbage(std::int64_t count) { return place(floats(to_size(count), 77)); }

  // The gradient of x in a weighted sum through a graph, and the same by a plan of the sources. Rows are [2, width],
  // and the weights have the given shape after their first axis.
  template <class Policy, class Graph>
  static void expect_gradient_of_plan(const Policy& p, const Graph& graph, const Graph& of_targets, std::int64_t width,
                                      shape weight_shape) {
    const std::int64_t n = graph.edge_count(), rows = graph.source_count(), m = of_targets.target_count();
    weight_shape.insert(weight_shape.begin(), n);
    const auto weights = place(fractions(n * 2 * width)), grad_out = place(fractions(m * 2 * width));
    const auto x = garbage(rows * 2 * width), got = garbage(rows * 2 * width), expected = garbage(rows * 2 * width);
    const auto from =
        strew::gathered(strew::tracked(x.view({rows, 2, width}), got.view({rows, 2, width})), graph.sources());
    strew::reduce_backward(p, strew::weighted(from, weights.view(weight_shape)), of_targets.targets(), strew::none,
                           grad_out.view({m, 2, width}), strew::none);
    const auto terms = strew::expanded(grad_out.view({m, 2, width}), of_targets.targets());
    strew::reduce(p, strew::weighted(terms, weights.view(weight_shape)),
                  strew::make_plan(p, strew::by_index(graph.sources(), rows)), expected.view({rows, 2, width}));
    graph_of(p, {});  // Waits under any policy
    EXPECT_TRUE(got.read() == expected.read()) << "width " << width << ", weights of rank " << weight_shape.size();
  }

  const edge_case path{"path", 3, 3, {1, 0}, {2, 1}};
};

STREW_FOR_EACH_POLICY(graphs);

TEST_P(graphs, number_their_edges_by_target_and_keep_the_order_of_equals) {
  for (const edge_case& given : edge_cases()) {
    SCOPED_TRACE(given.name);
    const std::int64_t n = given.edges();
    const longs order = stable_order_of(given.target);
    longs identity(to_size(n));
    std::iota(identity.begin(), identity.end(), 0);
    for (const std::int64_t width : {1, 9}) {
      const floats values = small_integers(std::max({n, given.sources, given.targets}) * width);
      const auto table = place(values);
      const auto of_source = garbage(n * width), of_target = garbage(n * width), of_edge = garbage(n * width);
      const auto listed = place(longs(to_size(n), -1));
      run([&](const auto& p) {
        const auto graph = graph_of(p, given);
        EXPECT_EQ((longs{graph.edge_count(), graph.source_count(), graph.target_count()}),
                  (longs{n, given.sources, given.targets}));
        strew::copy(p, strew::gathered(table.view({given.sources, width}), graph.sources()),
                    of_source.view({n, width}));
        strew::copy(p, strew::expanded(table.view({given.targets, width}), graph.targets()),
                    of_target.view({n, width}));
        strew::copy(p, strew::gathered(table.view({n, width}), graph.order()), of_edge.view({n, width}));
        strew::copy(p, graph.order(), listed.view());
      });
      EXPECT_EQ(listed.read(), order);
      EXPECT_EQ(of_source.read(), rows_in_order(values, width, given.source, order));
      EXPECT_EQ(of_target.read(), rows_in_order(values, width, given.target, order));
      EXPECT_EQ(of_edge.read(), rows_in_order(values, width, identity, order));
    }
  }
}

TEST_P(graphs, sum_their_sources_into_their_targets) {
  for (const edge_case& given : edge_cases()) {
    const floats weights = small_integers(given.edges());
    const auto weight = place(weights), sorted_weight = garbage(given.edges());
    for (const std::int64_t width : {1, 3, 16, 41}) {
      SCOPED_TRACE(given.name + ", width " + std::to_string(width));
      const floats values = small_integers(given.sources * width);
      const auto x = place(values), out = garbage(given.targets * width);
      run([&](const auto& p) {
        const auto graph = graph_of(p, given);
        strew::copy(p, strew::gathered(weight.view(), graph.order()), sorted_weight.view());
        strew::embedding_bag(p, x.view({given.sources, width}), graph.sources(), sorted_weight.view(), graph.targets(),
                             out.view({given.targets, width}));
      });
      EXPECT_EQ(out.read(), propagated(values, width, given.source, given.target, weights, given.targets));
    }
  }
}

TEST_P(graphs, serve_as_groups_with_the_bits_of_offsets_along_any_axis) {
  for (const edge_case& given : edge_cases()) {
    SCOPED_TRACE(given.name);
    const std::int64_t n = given.edges(), m = given.targets;
    longs ends(to_size(m + 1));
    for (const int target : given.target) ++ends[to_size(target + 1)];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    const auto offsets = place(ends);
    const auto items = place(fractions(2 * n));
    const auto results = [&](const auto& make_groups) {
      const auto sums = garbage(2 * m), across = garbage(2 * m), spread = garbage(2 * n);
      run([&](const auto& p) {
        const auto groups = make_groups(p);
        strew::reduce(p, items.view({n, 2}), groups, sums.view({m, 2}));
        strew::reduce(p, items.view({2, n}), groups, across.view({2, m}), strew::options().dim(1));
        strew::gather(p, sums.view({m, 2}), groups, spread.view({n, 2}));
      });
      return std::vector<floats>{sums.read(), across.read(), spread.read()};
    };
    // The graph is a temporary, which its part keeps alive.
    EXPECT_EQ(results([&](const auto& p) { return graph_of(p, given).targets(); }),
              results([&](const auto& /*p*/) { return strew::by_offsets(offsets.view()); }));
  }
}

#if !defined(__CUDACC__)
// Large enough for an order of visits. Nodes are neighbours mostly if they agree modulo 128, every 97th has no edge,
// and node 0 is a hub.
edge_case communities() {
  edge_case made = random_edge_case("communities", 33'024, 40'960, 330'000, 0.02);
  for (std::size_t e = 0; e < made.source.size(); ++e) {
    if (made.target[e] % 97 == 1) --made.target[e];
    if (e % 16 != 0 && made.source[e] != 0) made.source[e] += made.target[e] % 128 - made.source[e] % 128;
    if (made.source[e] % 97 == 1) --made.source[e];
  }
  return made;
}

TEST_P(graphs, keep_their_bits_in_the_cpus_order_of_visits) {
  run([&](const auto& p) {
    const edge_case given = communities();
    const auto graph = graph_of(p, given);
    ASSERT_NE(graph.targets().value.visits(), nullptr);
    const edge_case formless = random_edge_case("formless", 33'000, 33'000, 140'000);
    EXPECT_EQ(graph_of(p, formless).targets().value.visits(), nullptr);

    const std::int64_t width = 49;
    const floats x = fractions(given.sources * width), weights = fractions(2 * given.edges());
    longs offsets(to_size(given.targets + 1));
    strew::offsets_of(p, strew::make_plan(p, graph.targets()), offsets);
    for (const strew::options& opts : {strew::options(), strew::options().include_self().keep_empty()}) {
      const auto sums = [&](const auto& groups) {
        floats out(to_size(given.targets * width), 5);
        strew::embedding_bag(p, strew::view(x, {given.sources, width}), graph.sources(),
                             strew::view(weights.data(), {given.edges()}, {2}), groups,
                             strew::view(out, {given.targets, width}), opts);
        return out;
      };
      EXPECT_TRUE(sums(graph.targets()) == sums(strew::by_offsets(offsets)));
    }
    ASSERT_NE(graph.targets().value.contents->source_visits, nullptr);
    expect_gradient_of_plan(p, graph, graph, 25, {});
  });
}
#endif

TEST_P(graphs, give_the_gradient_of_a_weighted_sum_the_bits_of_a_plan) {
  for (const edge_case& given : edge_cases()) {
    SCOPED_TRACE(given.name);
    run([&](const auto& p) {
      const auto graph = graph_of(p, given);
      expect_gradient_of_plan(p, graph, graph, 1, {});
      expect_gradient_of_plan(p, graph, graph, 8, {});
      expect_gradient_of_plan(p, graph, graph, 5, {2});
      expect_gradient_of_plan(p, graph, graph, 9, {2, 9});
      expect_gradient_of_plan(p, graph, graph_of(p, random_edge_case("other", 4, 50, given.edges())), 3, {});
    });
  }
}

TEST_P(graphs, give_the_gradient_of_a_mean_dense_or_compact) {
  const edge_case given{"", 5, 3, {3, 0, 3, 1, 3, 0}, {2, 0, 0, 2, 2, 2}};
  const auto x = garbage(5), grad_out = place(floats{2, 100, 40}), dense = garbage(5), rows = garbage(5);
  const auto ids = place(ints(5)), count = place(ints(1));
  run([&](const auto& p) {
    const auto graph = graph_of(p, given);
    const auto backward = [&](const auto& gradient) {
      strew::embedding_bag_backward(p, x.view(), graph.sources(), graph.targets(), strew::none, grad_out.view(),
                                    gradient, strew::mean{});
    };
    backward(dense.view());
    backward(strew::compact(ids.view(), rows.view(), count.view()));
  });
  EXPECT_EQ(dense.read(), (floats{11, 10, 0, 21, 0}));
  EXPECT_EQ(ids.read(), (ints{0, 1, 3, -1, -1}));
  floats listed = rows.read();
  listed.resize(3);
  EXPECT_EQ(listed, (floats{11, 10, 21}));
}

TEST_P(graphs, outlive_their_handle_in_lazy_items_and_read_strided_ids) {
  const auto pairs = place(ints{1, 2, 0, 1, 2, 1});
  const auto x = place(floats{10, 20, 30});
  EXPECT_EQ(result({0, 0, 0},
                   [&](auto p, auto out) {
                     const auto column = [&](int k) { return strew::view(pairs.data() + k, {3}, {2}); };
                     const auto items =
                         strew::gathered(x.view(), strew::make_graph(p, column(0), column(1), 3).sources());
                     strew::copy(p, items, out.view());
                   }),
            (floats{10, 30, 20}));
}

TEST_P(graphs, keep_wide_ids_on_the_cpu_and_refuse_them_on_a_device) {
  const std::int64_t many = (std::int64_t{1} << 32) + 2;
  const edge_case wide{"wide", many, 2, {many - 1, 5, many - 2}, {1, 1, 0}};
  const auto listed = place(longs(3));
  const auto x = place(floats{3}), weights = place(floats{1, 2, 4}), out = garbage(2);
  run([&](const auto& p) {
    if constexpr (decltype(graph_of(p, wide))::on_device) {
      EXPECT_TRUE(throws_error([&] { graph_of(p, wide); }, {"under 2^32"}));
    } else {
      const auto graph = graph_of(p, wide);
      strew::copy(p, graph.sources(), listed.view());
      strew::embedding_bag(p, strew::view(x.data(), {many}, {0}), graph.sources(), weights.view(), graph.targets(),
                           out.view());
      EXPECT_EQ(listed.read(), (longs{many - 2, many - 1, 5}));
      EXPECT_EQ(out.read(), (floats{3, 18}));
    }
  });
}

TEST_P(graphs, name_a_bad_id_by_the_callers_position_under_any_policy) {
  const auto make = [](const edge_case& given) { return [given] { run([&](const auto& p) { graph_of(p, given); }); }; };
  EXPECT_TRUE(throws_index_error(make({"", 2, 3, {0, 2, -1}, {2, 1, 0}}), 1, {"source[1] = 2", "[0, 2)"}));
  EXPECT_TRUE(throws_index_error(make({"", 2, 3, {0, 1, 1}, {2, 1, -1}}), 2, {"target[2] = -1", "[0, 3)"}));
  EXPECT_TRUE(throws_index_error(make({"", 0, 0, {0}, {0}}), 0, {"target[0] = 0"}));
  EXPECT_TRUE(throws_shape_error(make({"", 2, 3, {0, 1}, {2}}), {"source has shape [2]", "target [1]"}));
  EXPECT_TRUE(throws_shape_error(make({"", -1, 3, {}, {}}), {"the number of nodes"}));
}

TEST_P(graphs, refuse_arrays_with_other_rows_than_their_nodes_or_edges) {
  const auto x = garbage(4), out = garbage(4);
  run([&](const auto& p) {
    const auto graph = graph_of(p, path);
    const auto copying = [&](const auto& items) { return [&p, &out, items] { strew::copy(p, items, out.view({2})); }; };
    EXPECT_TRUE(throws_shape_error(copying(strew::gathered(x.view(), graph.sources())), {"4 rows", "3 source nodes"}));
    EXPECT_TRUE(
        throws_shape_error(copying(strew::expanded(x.view({2}), graph.targets())), {"2 rows", "3 target nodes"}));
    EXPECT_TRUE(throws_shape_error(copying(strew::gathered(x.view(), graph.order())), {"4 rows", "2 edges"}));
    EXPECT_TRUE(throws_shape_error([&] { strew::reduce(p, x.view(), graph.targets(), out.view({3})); },
                                   {"the graph has 2 edges", "4 items"}));
    EXPECT_TRUE(throws_shape_error([&] { strew::reduce(p, x.view({2}), graph.targets(), out.view()); }, {"3 groups"}));
  });
}

TEST_P(graphs, plans_list_their_order_and_offsets) {
  const auto listed = [&](std::int64_t n, std::int64_t m, const auto& make) {
    const auto order = place(ints(to_size(2 * n), -1));
    const auto offsets = place(longs(to_size(m + 1), -1));
    run([&](const auto& p) {
      const auto plan = make(p);
      strew::order_of(p, plan, strew::view(order.data(), {n}, {2}));
      strew::offsets_of(p, plan, offsets.view());
    });
    longs all;
    const ints spaced = order.read();
    for (std::size_t k = 0; k < spaced.size(); k += 2) all.push_back(spaced[k]);
    return std::pair(all, offsets.read());
  };
  const auto index = place(ints{2, 9, 0, 2, 0});
  const auto skipping = strew::options().skip_out_of_range();
  const auto unsorted = [&](std::int64_t n, std::int64_t m) {
    return listed(n, m,
                  [&](const auto& p) { return strew::make_plan(p, strew::by_index(index.view({n}), m), skipping); });
  };
  EXPECT_EQ(unsorted(5, 3), std::pair(longs{2, 4, 0, 3, 1}, longs{0, 2, 2, 4}));
  EXPECT_EQ(unsorted(5, 6), std::pair(longs{2, 4, 0, 3, 1}, longs{0, 2, 2, 4, 4, 4, 4}));
  EXPECT_EQ(unsorted(0, 1), std::pair(longs{}, longs{0, 0}));
  EXPECT_EQ(listed(5, 3, [&](const auto& p) { return strew::make_plan(p, strew::by_key(index.view())); }),
            std::pair(longs{2, 4, 0, 3, 1}, longs{0, 2, 4, 5}));
  EXPECT_EQ(listed(2, 3, [&](const auto& p) { return strew::make_plan(p, graph_of(p, path).targets()); }),
            std::pair(longs{0, 1}, longs{0, 0, 1, 2}));
}

TEST_P(graphs, plans_refuse_lists_that_they_lack_or_that_do_not_fit) {
  const auto zeros = place(ints(200)), out = place(ints(200));
  const auto bytes = place(std::vector<std::int8_t>(200));
  run([&](const auto& p) {
    const auto plan = strew::make_plan(p, strew::by_index(zeros.view(), 1));
    const auto of_lines = strew::make_plan(p, strew::by_index(zeros.view({2, 100}), 1));
    const auto of_offsets = strew::make_plan(p, strew::by_offsets(zeros.view()));
    EXPECT_TRUE(throws_shape_error([&] { strew::order_of(p, plan, out.view({7})); }, {"[7]", "200 items"}));
    EXPECT_TRUE(throws_shape_error([&] { strew::offsets_of(p, plan, out.view({1})); }, {"[1]", "2 offsets"}));
    EXPECT_TRUE(throws_shape_error([&] { strew::order_of(p, plan, bytes.view()); }, {"at most 127"}));
    EXPECT_TRUE(throws_shape_error([&] { strew::order_of(p, of_lines, out.view()); }, {"index of rank 1"}));
    EXPECT_TRUE(throws_shape_error([&] { strew::offsets_of(p, of_offsets, out.view()); }, {"index of rank 1"}));
  });
}

TEST_P(graphs, copy_gives_0_for_dropped_items_and_reports_bad_ids) {
  const auto table = place(floats{1, 2, 10, 20});
  const auto ids = place(ints{1, 5, 0});
  const auto copied = [&](const auto& rows, const shape& extents, const strew::options& opts) {
    return result(floats(6, 7), [&](auto p, auto out) {
      strew::copy(p, strew::gathered(table.view({2, 2}), rows), out.view(extents), opts);
    });
  };
  EXPECT_EQ(copied(strew::padded(ids.view(), 5), {3, 2}, {}), (floats{10, 20, 0, 0, 1, 2}));
  EXPECT_EQ(copied(ids.view(), {2, 3}, strew::options().dim(1).skip_out_of_range()), (floats{2, 0, 1, 20, 0, 10}));
  EXPECT_TRUE(throws_index_error([&] { copied(ids.view(), {3, 2}, {}); }, 1, {"ids[1] = 5"}));
  EXPECT_TRUE(throws_shape_error([&] { copied(ids.view(), {2, 3}, {}); }, {"[2, 3]", "[3, 2]"}));
}

TEST_P(graphs, copy_may_overwrite_only_an_array_that_it_reads_in_step) {
  const auto weights = place(floats{2, 3, 4});
  for (const std::int64_t width : {1, 3, 5, 13, 70}) {
    floats expected = small_integers(3 * width);
    const floats got = result(expected, [&](auto p, auto out) {
      strew::copy(p, strew::weighted(out.view({3, width}), weights.view()), out.view({3, width}));
    });
    for (std::int64_t k = 0; k < 3 * width; ++k) {
      const std::int64_t weight = 2 + k / width;
      expected[to_size(k)] *= static_cast<float>(weight);
    }
    EXPECT_EQ(got, expected) << width;
  }
  const auto ids = place(ints{1, 0});
  const auto swap = [&](auto p, auto out) { strew::copy(p, strew::gathered(out.view(), ids.view()), out.view()); };
  EXPECT_TRUE(throws_shape_error([&] { result({1, 2}, swap); }, {"overlap"}));
}

}  // namespace
}  // namespace strew_test
