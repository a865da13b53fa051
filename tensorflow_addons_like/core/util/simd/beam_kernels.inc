// The kernels that run over a beam or its candidates.

// exp of the lower less the higher.
TFAL_SIMD Floats Odds(Floats a, Floats b) {
  // Further apart, the lower one adds nothing. Two -inf differ by NaN, which
  // fails the test too.
  constexpr float kNegligible = -19;
  const Floats gap = Floats(Ints(a - b) | INT32_MIN);
  return gap > kNegligible ? Exp(gap) : Floats{};
}

TFAL_SIMD void CountHigher(const float* scores, int count, int32_t* higher) {
  int i = 0;
  for (; i + kStretch - kLanes < count; i += kStretch) {
    Floats own[kUnroll];
    Ints counts[kUnroll] = {};
    for (int u = 0; u < kUnroll; ++u) own[u] = Load(scores + i + u * kLanes);
    for (int j = 0; j < count; ++j) {
      for (int u = 0; u < kUnroll; ++u) {
        counts[u] = CountIfAbove(counts[u], Splat(scores[j]), own[u]);
      }
    }
    for (int u = 0; u < kUnroll; ++u) Store(counts[u], higher + i + u * kLanes);
  }
  for (; i < count; i += kLanes) {
    const Floats own = Load(scores + i);
    Ints even = {}, odd = {};
    int j = 0;
    for (; j + 1 < count; j += 2) {
      even = CountIfAbove(even, Splat(scores[j]), own);
      odd = CountIfAbove(odd, Splat(scores[j + 1]), own);
    }
    if (j < count) even = CountIfAbove(even, Splat(scores[j]), own);
    Store(even + odd, higher + i);
  }
}

TFAL_SIMD float Normalize(float* logits, int count, Normalizer frame) {
  Floats best = Splat(-kInfinity);
  for (int i = 0; i < count; i += kLanes) {
    const Floats scores = (Load(logits + i) - frame.peak) - frame.log_sum;
    Store(scores, logits + i);
    best = LaneIndices() < count - i ? Max(scores, best) : best;
  }
  return ReduceMax(best);
}

// The next frame waits for the totals, so they do not wait for `on_label`: both
// are summed from the same two exponentials.
TFAL_SIMD float Advance(const BeamColumns& columns, int count, Normalizer frame,
                        float blank_score, const CandidateColumns& candidates) {
  const BeamColumns beam = columns;
  const auto [scores, sources, labels] = candidates;
  Floats negated_min = Splat(-kInfinity);
  for (int i = 0; i < count; i += kLanes) {
    const Floats own = Load(beam.on_label + i), inflow = Load(beam.inflow + i);
    const Floats main_path =
        Max(own, inflow) +
        ((Load(beam.logit + i) - frame.peak) - frame.log_sum);
    const Floats on_blank = Load(beam.total + i) + blank_score;
    const Floats label_odds = Odds(own, inflow);
    const Floats odds = Odds(main_path, on_blank);
    const Floats total =
        Max(main_path, on_blank) +
        LogOnePlus(main_path > on_blank ? label_odds + odds
                                        : MulAdd(odds, label_odds, odds));
    Store(main_path + LogOnePlus(label_odds), beam.on_label + i);
    Store(on_blank, beam.on_blank + i);
    Store(total, beam.new_total + i);
    Store(total, scores + i);
    Store(LaneIndices() + i, sources + i);
    Store(Ints{} + kUnextended, labels + i);
    negated_min =
        LaneIndices() < count - i ? Max(-total, negated_min) : negated_min;
  }
  return -ReduceMax(negated_min);
}

TFAL_SIMD bool RebaseIfSorted(const BeamColumns& columns, int count,
                              float* on_blank) {
  const BeamColumns beam = columns;
  Lanes rising = 0;
  for (int i = 0; i < count - 1; i += kLanes) {
    rising |= Above(Load(beam.new_total + i + 1), Load(beam.new_total + i)) &
              FirstLanes(LanesLeft(count - 1 - i));
  }
  if (rising != 0 || beam.new_total[count - 1] == -kInfinity) return false;
  const float best = beam.new_total[0];
  for (int i = 0; i < count; i += kLanes) {
    Store(Load(beam.new_total + i) - best, beam.total + i);
    Store(Load(beam.on_blank + i) - best, on_blank + i);
    Store(Load(beam.on_label + i) - best, beam.on_label + i);
  }
  return true;
}

TFAL_SIMD int CountAbove(const float* scores, int count, float threshold) {
  int above = 0;
  int i = 0;
  for (; i + kLanes < count; i += kLanes) {
    above += CountLanes(Above(Load(scores + i), Splat(threshold)));
  }
  return above + CountLanes(Above(Load(scores + i), Splat(threshold)) &
                            FirstLanes(count - i));
}

TFAL_SIMD int ListReaching(const float* scores, int count, float floor,
                           int32_t* places) {
  const Floats floors = FiniteFloor(floor);
  Ints indices = LaneIndices();
  int listed = 0;
  int i = 0;
  for (; i + kLanes < count; i += kLanes, indices += kLanes) {
    const Lanes lanes = AtLeast(Load(scores + i), floors);
    Store(Compress(indices, lanes), places + listed);
    listed += CountLanes(lanes);
  }
  const Lanes lanes = AtLeast(Load(scores + i), floors) & FirstLanes(count - i);
  Store(Compress(indices, lanes), places + listed);
  return listed + CountLanes(lanes);
}

TFAL_SIMD Cut Bisect(const float* scores, int count, float low, float high,
                     int wanted, int slack) {
  constexpr int kTries = 16;
  Cut cut = {low, CountAbove(scores, count, low)};
  for (int i = 0; i < kTries && cut.above > wanted + slack; ++i) {
    const float middle = 0.5f * (cut.threshold + high);
    const int above = CountAbove(scores, count, middle);
    cut = Choose(above >= wanted, {middle, above}, cut);
    high = Choose(above >= wanted, high, middle);
  }
  return cut;
}

TFAL_SIMD int KeepAbove(const CandidateColumns& candidates, int count,
                        float threshold) {
  const auto [scores, sources, labels] = candidates;
  int kept = 0;
  for (int i = 0; i < count; i += kLanes) {
    const Floats v = Load(scores + i);
    const Lanes lanes =
        Above(v, Splat(threshold)) & FirstLanes(LanesLeft(count - i));
    Store(Floats(Compress(Ints(v), lanes)), scores + kept);
    Store(Compress(Load(sources + i), lanes), sources + kept);
    Store(Compress(Load(labels + i), lanes), labels + kept);
    kept += CountLanes(lanes);
  }
  return kept;
}

TFAL_SIMD int AppendChildren(Parent parent, float bound, LabelColumns& labels,
                             const CandidateColumns& candidates, int count) {
  const auto [ids, label_scores, label_count] = LabelColumns(labels);
  const auto [scores, sources, child_ids] = candidates;
  int kept = 0;
  for (int i = 0; i < label_count; i += kLanes) {
    const Lanes listed = FirstLanes(LanesLeft(label_count - i));
    const Ints id = Load(ids + i);
    const Floats label_score = Load(label_scores + i);
    const Floats hope = label_score + parent.total;
    const Floats score =
        id == parent.last_id ? label_score + parent.on_blank : hope;
    const Lanes admitted = Above(score, Splat(bound)) & listed;
    Store(Floats(Compress(Ints(score), admitted)), scores + count);
    Store(Ints{} + parent.place, sources + count);
    Store(Compress(id, admitted), child_ids + count);
    count += CountLanes(admitted);
    const Lanes hopeful = Above(hope, Splat(bound)) & listed;
    Store(Compress(id, hopeful), ids + kept);
    Store(Floats(Compress(Ints(label_score), hopeful)), label_scores + kept);
    kept += CountLanes(hopeful);
  }
  labels.count = kept;
  return count;
}

TFAL_SIMD int CountBelow(const int32_t* ids, int count, int32_t id) {
  // Ids are few enough to be exact as floats.
  int below = 0;
  int i = 0;
  do {
    const Floats v = __builtin_convertvector(Load(ids + i), Floats);
    below += CountLanes(Above(Splat(id), v) & FirstLanes(LanesLeft(count - i)));
  } while ((i += kLanes) < count);
  return below;
}
