#include "tensorflow_addons_like/core/util/ctc/right_to_left.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

namespace tfal::ctc {
namespace {

constexpr float kNever = -std::numeric_limits<float>::infinity();
// These keep the work in proportion to the input. Most doubts change no order.
constexpr size_t kMaxDoubts = 256;
constexpr size_t kMaxOrders = 8;
// Of two texts that look alike, the less usual must be twice as likely. The
// frames alone give both one score, but for rounding.
constexpr double kLeadOfTheUnusual = 0.693;

// The token that has the frame, or else the first after it.
template <typename Tokens>
auto TokenAt(Tokens& tokens, int32_t frame) {
  return std::partition_point(
      tokens.begin(), tokens.end(),
      [frame](const Token& token) { return token.end <= frame; });
}

// Whether a space in this frame would begin or end a number or Latin phrase.
// The order then puts it on the wrong side, where it may meet another and
// vanish at no cost.
bool IsAtEdgeOfRun(const FrameOrder& order, int32_t frame) {
  const Token* const token = order.Nearest(frame);
  if (!token || !order.IsForward(frame)) return false;
  const bool is_first =
      token == &order.shown().front() || !order.IsForward(token[-1].start);
  const bool is_last =
      token == &order.shown().back() || !order.IsForward(token[1].start);
  if (frame < token->start) return is_first;
  return frame < token->end ? is_first != is_last : is_last;
}

}  // namespace

Emissions FrameCopy::View() const {
  Emissions view = {log_probabilities.data(), ElementType::kFloat32,
                    k == 0 ? 0 : static_cast<int64_t>(classes.size()) / k, k,
                    k};
  view.top_classes = classes.data();
  return view;
}

RightToLeft::RightToLeft(const Labels& labels, const VisualOrder& rules,
                         const Emissions& emissions, InputType input_type,
                         LabelSelection selection, const Heartbeat& heartbeat)
    : labels_(labels), rules_(rules) {
  if (!emissions.top_classes)
    labels.CheckClasses(emissions.classes, emissions.frames);
  CheckFrameCount(emissions.frames);
  input_.k = emissions.classes;
  FrameScanner scanner(labels.size(), labels.blank(), input_type, selection);
  Pacer pacer(heartbeat, 1 << 15);
  while (frames_ < emissions.frames) {
    const int count = scanner.Scan(emissions, frames_);
    pacer.Advance(count * emissions.classes);
    for (int i = 0; i < count; ++i) AddFrame(emissions, scanner.Get(i));
  }
  // A label that is faint beside its own frames is no second one.
  const auto is_echo = [&](const Doubt& doubt) {
    const Token& rival = doubt.rivals[0];
    const auto near = TokenAt(likeliest_, rival.start - 1);
    return near != likeliest_.end() && near->start <= rival.end &&
           near->label == rival.label;
  };
  doubts_.erase(std::remove_if(doubts_.begin(), doubts_.end(), is_echo),
                doubts_.end());
  AddDoubtsAboutWords();
  std::stable_sort(doubts_.begin(), doubts_.end(),
                   [](auto& a, auto& b) { return a.cost < b.cost; });
  doubts_.resize(std::min(doubts_.size(), kMaxDoubts));
}

void RightToLeft::AddFrame(const Emissions& emissions, const Frame& frame) {
  const int32_t at = frames_++, blank = labels_.blank();
  for (int32_t i = 0; i < input_.k; ++i) {
    const int32_t label =
        emissions.top_classes ? emissions.ClassesOf(at)[i] : i;
    input_.classes.push_back(label);
    input_.log_probabilities.push_back(
        frame.LogProbability(frame.logits[label]));
  }
  const auto doubt = [&](int32_t label, float logit) {
    doubts_.push_back({frame.peak - logit, {{label, at, at + 1, 0}}});
  };
  const bool is_blank =
      frame.count == 0 || frame.selected[0] <= frame.blank_logit;
  if (!is_blank) {
    AppendToken({frame.labels[0], at, at + 1, 0}, likeliest_);
    if (frame.blank_logit > kNever) doubt(blank, frame.blank_logit);
  }
  uint32_t seen = 0;  // A bit for each class.
  for (int i = 0; i < frame.count; ++i) {
    const uint32_t bit = 1u
                         << static_cast<int>(rules_.ClassOf(frame.labels[i]));
    if (!(seen & bit) && (is_blank || i > 0))
      doubt(frame.labels[i], frame.selected[i]);
    seen |= bit;
  }
}

// One digit among letters is read in the same order, but two are not. So each
// word may also be a number or Latin wherever it can.
void RightToLeft::AddDoubtsAboutWords() {
  std::map<const Token*, Doubt> closest;
  for (const Doubt& doubt : doubts_) {
    const Token& rival = doubt.rivals[0];
    const auto token = TokenAt(likeliest_, rival.start);
    if (token == likeliest_.end() || token->start > rival.start ||
        !rules_.IsRightToLeft(token->label) ||
        !rules_.IsLeftToRight(rival.label)) {
      continue;
    }
    Doubt& own = closest.emplace(&*token, doubt).first->second;
    if (doubt.cost < own.cost) own = doubt;
  }
  Doubt word = {0, {}};
  for (const Token& token : likeliest_) {
    if (const auto found = closest.find(&token); found != closest.end()) {
      word.cost += found->second.cost;
      word.rivals.push_back(found->second.rivals[0]);
    }
    if (rules_.ClassOf(token.label) == BidiClass::kSpace ||
        &token == &likeliest_.back()) {
      if (word.rivals.size() > 1) doubts_.push_back(word);
      word = {0, {}};
    }
  }
}

Shown RightToLeft::With(const Doubt& doubt, Shown shown) const {
  for (const Token& rival : doubt.rivals) {
    const auto token = TokenAt(shown, rival.start);
    if (token != shown.end() && token->start <= rival.start) {
      token->label = rival.label;
    } else {
      shown.insert(token, rival);
    }
  }
  const auto is_blank = [&](auto& token) {
    return token.label == labels_.blank();
  };
  shown.erase(std::remove_if(shown.begin(), shown.end(), is_blank),
              shown.end());
  return shown;
}

bool RightToLeft::Keeps(const FrameOrder& order, Keep keep, int32_t frame,
                        int32_t label) const {
  if (rules_.ClassOf(label) == BidiClass::kSpace && IsAtEdgeOfRun(order, frame))
    return false;
  if (keep == Keep::kAll) return true;
  const Token* const token = order.Nearest(frame);
  if (keep == Keep::kNoReversedRuns) {
    return order.IsForward(frame) || !rules_.IsLeftToRight(label) ||
           (token && token->label == label);
  }
  if (label == labels_.blank()) return !token || frame != token->start;
  // A second letter or digit changes no order, but a second mark may.
  return token && rules_.ClassOf(label) == rules_.ClassOf(token->label) &&
         (rules_.ClassOf(label) <= BidiClass::kDigit ||
          (token->start <= frame && frame < token->end));
}

FrameCopy RightToLeft::Arrange(const FrameOrder& order, Keep keep) const {
  FrameCopy copy = input_;
  const int64_t k = copy.k;
  for (int64_t place = 0; place < frames_; ++place) {
    const int32_t frame = order.frames()[place];
    const float* const from = &input_.log_probabilities[frame * k];
    float* const to = &copy.log_probabilities[place * k];
    for (int64_t i = 0; i < k; ++i) {
      const int32_t label = input_.classes[frame * k + i];
      copy.classes[place * k + i] =
          order.IsForward(frame) ? label : rules_.Mirrored(label);
      to[i] = Keeps(order, keep, frame, label) ? from[i] : kNever;
    }
    if (*std::max_element(to, to + k) == kNever) std::copy_n(from, k, to);
  }
  return copy;
}

// The orders that have been tried, under one rule for what is ambiguous.
class RightToLeft::Trials {
 public:
  // Without `search` it only lists them.
  Trials(const RightToLeft& input, Ambiguous ambiguous, const Search& search)
      : input_(input), ambiguous_(ambiguous), search_(search) {
    Shown shown = input.likeliest_;
    Try(shown);
    for (const Doubt& doubt : input.doubts_) {
      Shown rival = input.With(doubt, shown);
      Try(rival);
      // A doubt that proves right stays, so that several add up.
      const FrameOrder& best = orders_[best_order_];
      if (!best.Suits(shown) && best.Suits(rival)) shown = std::move(rival);
    }
  }

  const std::vector<FrameOrder>& orders() const { return orders_; }
  double score() const { return found_.results[0].score; }

  Found Finish() && {
    std::stable_sort(found_.results.begin(), found_.results.end(),
                     [](auto& a, auto& b) { return a.score > b.score; });
    found_.results[0].warning = warning_;
    return std::move(found_);
  }

 private:
  void Try(Shown shown) {
    const auto suits = [&](const auto& order) { return order.Suits(shown); };
    if (orders_.size() == kMaxOrders ||
        std::any_of(orders_.begin(), orders_.end(), suits)) {
      return;
    }
    const FrameOrder& order = orders_.emplace_back(
        input_.rules_, ambiguous_, std::move(shown), input_.frames_);
    if (!search_) return;
    std::vector<Hypothesis> results = Run(order, Keep::kAll);
    Shown best = order.ShownBy(results[0].tokens);
    for (Hypothesis& result : results) {
      if (order.Suits(order.ShownBy(result.tokens)))
        Add(order, Keep::kNoReversedRuns, std::move(result));
    }
    if (order.Suits(best)) return;
    // It hid this order's own best text, and may do as well in its own order.
    for (Hypothesis& result : Run(order, Keep::kSameOrder)) {
      Add(order, Keep::kSameOrder, std::move(result));
    }
    Try(std::move(best));
  }

  std::vector<Hypothesis> Run(const FrameOrder& order, Keep keep) {
    std::vector<Hypothesis> results =
        search_(input_.Arrange(order, keep).View());
    const char* const warning = std::exchange(results[0].warning, "");
    if (!*warning_) warning_ = warning;
    return results;
  }

  // `order` is the latest. The best result stays first.
  void Add(const FrameOrder& order, Keep keep, Hypothesis result) {
    const bool is_best = found_.results.empty() || result.score > score();
    if (is_best) {
      best_order_ = orders_.size() - 1;
      found_.order = order;
      found_.keep = keep;
      if (keep != Keep::kSameOrder)
        found_.order->Show(order.ShownBy(result.tokens));
    }
    result.words = WordsOf(input_.labels_, result);
    order.Restore(result);
    found_.results.push_back(std::move(result));
    if (is_best) std::swap(found_.results.front(), found_.results.back());
  }

  const RightToLeft& input_;
  const Ambiguous ambiguous_;
  const Search search_;
  std::vector<FrameOrder> orders_;
  size_t best_order_ = 0;
  Found found_;
  const char* warning_ = "";
};

RightToLeft::Found RightToLeft::Decode(const Search& search) const {
  Trials usual(*this, Ambiguous::kAsShown, search);
  const FrameOrder other(rules_, Ambiguous::kFromTheRight, likeliest_, frames_);
  if (other.frames() != usual.orders()[0].frames()) {
    Trials unusual(*this, Ambiguous::kFromTheRight, search);
    if (unusual.score() > usual.score() + kLeadOfTheUnusual)
      return std::move(unusual).Finish();
  }
  return std::move(usual).Finish();
}

std::vector<FrameOrder> RightToLeft::LikelyOrders() const {
  std::vector<FrameOrder> orders =
      Trials(*this, Ambiguous::kAsShown, nullptr).orders();
  FrameOrder other(rules_, Ambiguous::kFromTheRight, likeliest_, frames_);
  if (other.frames() != orders[0].frames()) orders.push_back(std::move(other));
  return orders;
}

}  // namespace tfal::ctc
