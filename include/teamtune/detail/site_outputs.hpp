#pragma once

// Views and results as plain memory, so that the code which saves and compares them is compiled once.

#include <string>
#include <teamtune/detail/site.hpp>
#include <teamtune/detail/view_memory.hpp>
#include <type_traits>
#include <vector>

namespace Kokkos::Experimental {
struct ScatterSum;
struct ScatterDuplicated;
}  // namespace Kokkos::Experimental

namespace teamtune::detail {

/// Adds values that share a label, a role and a memory space to a site's outputs.
struct OutputAdder {
  std::vector<SiteOutput>& outputs;
  std::string label;
  SiteOutput::Role role;
  bool on_device;

  template <class Value>
  void add(Value* values, std::size_t count) const {
    static_assert(!std::is_const_v<Value>, "a kernel cannot write to a View of const values");
    if (count > 0) outputs.push_back({label, {values, count * sizeof(Value), on_device}, element_of<Value>, role});
  }

  // What Kokkos's own reducers give has padding, and numbers of two types.
  template <class Value>
  void add_one(Value* value) const {
    add(value, 1);
  }
  template <class Number, class Index>
  void add_one(Kokkos::ValLocScalar<Number, Index>* value) const {
    add(&value->val, 1);
    add(&value->loc, 1);
    outputs.back().is_location = true;
  }
  template <class Number>
  void add_one(Kokkos::MinMaxScalar<Number>* value) const {
    add(&value->min_val, 2);
  }
  template <class Number, class Index>
  void add_one(Kokkos::MinMaxLocScalar<Number, Index>* value) const {
    add(&value->min_val, 2);
    add(&value->min_loc, 2);
    outputs.back().is_location = true;
  }
};

/// With the gaps of one that has strides.
template <class View>
void add_view(std::vector<SiteOutput>& outputs, const View& view, SiteOutput::Role role) {
  if (view.data() == nullptr) return;
  OutputAdder adder{outputs, view.label(), role, is_on_device<View>};
  if (adder.label.empty()) adder.label = role == SiteOutput::Role::result ? "the result" : "an unlabelled View";
  view.span() == 1 ? adder.add_one(view.data()) : adder.add(view.data(), view.span());
}

template <class View>
auto add_written(SiteTerms& terms, const View& view, SiteOutput::Role role) -> decltype(void(view.span())) {
  add_view(terms.outputs, view, role);
}

template <class Pool>
auto add_written(SiteTerms& terms, const Pool& pool, SiteOutput::Role /*role*/)
    -> decltype(void(sizeof(typename Pool::generator_type))) {
  add_words(terms.words, &pool, sizeof pool);
}

/// A ScatterView. Its `subview` is the first thread's copy, if each has one.
template <template <class...> class Scatter, class Data, class Layout, class Device, class Operation, class Duplication,
          class Contribution>
auto add_written(SiteTerms& terms, const Scatter<Data, Layout, Device, Operation, Duplication, Contribution>& scatter,
                 SiteOutput::Role role) -> decltype(void(scatter.subview())) {
  using namespace Kokkos::Experimental;
  std::vector<SiteOutput>& outputs = terms.outputs;
  const auto first = scatter.subview();
  if constexpr (!std::is_same_v<Duplication, ScatterDuplicated>) {
    add_view(outputs, first, role);
  } else if (first.data() != nullptr && first.span() > 0) {
    const auto copies =
        static_cast<std::size_t>(UniqueToken<typename Device::execution_space, UniqueTokenScope::Global>().size());
    OutputAdder{outputs, first.label(), role, false}.add(first.data(), copies * first.span());
    SiteOutput& added = outputs.back();
    added.is_summed = std::is_same_v<Operation, ScatterSum> && added.element > Element::byte;
    added.copies = added.is_summed ? copies : 1;
    added.is_per_thread = !added.is_summed && role == SiteOutput::Role::written;
  }
}

template <class Functor>
auto value_count_of(const Functor& functor, int /*preferred*/)
    -> decltype(static_cast<std::size_t>(functor.value_count)) {
  return static_cast<std::size_t>(functor.value_count);
}
template <class Functor>
std::size_t value_count_of(const Functor& /*functor*/, long /*otherwise*/) {
  return 1;
}

template <class Reducer>
inline constexpr bool finds_extremes = false;
template <class Number, class Space>
inline constexpr bool finds_extremes<Kokkos::Min<Number, Space>> = true;
template <class Number, class Space>
inline constexpr bool finds_extremes<Kokkos::Max<Number, Space>> = true;
template <class Number, class Space>
inline constexpr bool finds_extremes<Kokkos::MinMax<Number, Space>> = true;

/// Several results, as Kokkos has put them together.
template <class Reducer>
struct Combined : std::false_type {};
template <class Space, class... Reducers>
struct Combined<Kokkos::Impl::CombinedReducer<Space, Reducers...>> : std::true_type {
  template <class Values, std::size_t... Index>
  static void add(std::vector<SiteOutput>& outputs, Values& values, std::index_sequence<Index...> /*each*/) {
    const OutputAdder adder{outputs, "the result", SiteOutput::Role::result, false};
    ((adder.add_one(&values.template get<Index, typename Reducers::value_type>()),
      outputs.back().is_extreme = finds_extremes<Reducers>),
     ...);
  }
  static constexpr std::index_sequence_for<Reducers...> each{};
};

template <class Result, class Functor>
void add_result(std::vector<SiteOutput>& outputs, Result& result, [[maybe_unused]] const Functor& functor) {
  using Plain = std::remove_const_t<Result>;
  if constexpr (Combined<Plain>::value) {
    Combined<Plain>::add(outputs, *result.view().data(), Combined<Plain>::each);
  } else if constexpr (Kokkos::is_reducer<Plain>::value) {
    const std::size_t first = outputs.size();
    add_view(outputs, result.view(), SiteOutput::Role::result);
    if (outputs.size() > first) outputs.back().is_extreme = finds_extremes<Plain>;
  } else if constexpr (Kokkos::is_view<Plain>::value) {
    add_view(outputs, result, SiteOutput::Role::result);
  } else {
    const OutputAdder adder{outputs, "the result", SiteOutput::Role::result, false};
    if constexpr (std::is_pointer_v<std::decay_t<Plain>>) {
      adder.add(&result[0], value_count_of(functor, 0));
    } else {
      adder.add_one(&result);
    }
  }
}

template <class SomeBody>
void add_memory_of(SiteTerms& terms, const SomeBody& body, const SiteConfig& config) {
  const auto& functor = body.functor(config);
  if constexpr (SomeBody::is_reduction)
    std::apply([&](auto&... results) { (add_result(terms.outputs, results, functor), ...); }, body.results);
  if constexpr (std::is_object_v<typename SomeBody::Functor>)
    add_words(terms.words, std::addressof(functor), sizeof functor);
}

}  // namespace teamtune::detail
