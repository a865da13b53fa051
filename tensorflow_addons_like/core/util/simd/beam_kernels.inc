// The kernels that run over a beam or its candidates.

// exp of the lower less the higher.
inline Floats Odds(Floats a, Floats b) {
  // Further apart, the lower one adds nothing. Two -inf differ by NaN, which
  // fails the test too.
  constexpr float kNegligible = -19;
  const Floats gap = (a - b) | SignBit(kFloats);
  return IfThenElseZero(gap > Splat(kNegligible), Exp(gap));
}

inline Ints CountIfAbove(Ints counts, Floats a, Floats b) {
  const auto above = RebindMask(kInts, a > b);
  // Where a mask is a vector, its true lanes are -1 already.
  return HWY_NATIVE_MASK ? MaskedSubOr(counts, above, counts, Set(kInts, -1))
                         : counts - VecFromMask(kInts, above);
}

inline Floats Normalized(Floats logits, Normalizer frame) {
  return (logits - Splat(frame.peak)) - Splat(frame.log_sum);
}

inline void CountHigher(const float* scores, int count, int32_t* higher) {
  int i = 0;
  for (; i + kStretch - kLanes < count; i += kStretch) {
    Floats own[kUnroll];
    Ints counts[kUnroll];
    for (int u = 0; u < kUnroll; ++u) {
      own[u] = LoadU(kFloats, scores + i + u * kLanes);
      counts[u] = Zero(kInts);
    }
    for (int j = 0; j < count; ++j) {
      for (int u = 0; u < kUnroll; ++u) {
        counts[u] = CountIfAbove(counts[u], Splat(scores[j]), own[u]);
      }
    }
    for (int u = 0; u < kUnroll; ++u)
      StoreU(counts[u], kInts, higher + i + u * kLanes);
  }
  for (; i < count; i += kLanes) {
    const Floats own = LoadU(kFloats, scores + i);
    Ints even = Zero(kInts), odd = even;
    int j = 0;
    for (; j + 1 < count; j += 2) {
      even = CountIfAbove(even, Splat(scores[j]), own);
      odd = CountIfAbove(odd, Splat(scores[j + 1]), own);
    }
    if (j < count) even = CountIfAbove(even, Splat(scores[j]), own);
    StoreU(even + odd, kInts, higher + i);
  }
}

inline float Normalize(float* logits, int count, Normalizer frame) {
  Floats best = Splat(-kInfinity);
  for (int i = 0; i < count; i += kLanes) {
    const Floats scores = Normalized(LoadU(kFloats, logits + i), frame);
    StoreU(scores, kFloats, logits + i);
    best = IfThenElse(Before(count - i), Max(scores, best), best);
  }
  return ReduceMax(kFloats, best);
}

// The next frame waits for the totals, so they do not wait for `on_label`: both
// are summed from the same two exponentials.
inline float Advance(const BeamColumns& columns, int count, Normalizer frame,
                     float blank_score, const CandidateColumns& candidates) {
  const BeamColumns beam = columns;
  const auto [scores, sources, labels] = candidates;
  Floats lowest = Splat(kInfinity);
  for (int i = 0; i < count; i += kLanes) {
    const Floats own = LoadU(kFloats, beam.on_label + i),
                 inflow = LoadU(kFloats, beam.inflow + i);
    const Floats main_path =
        Max(own, inflow) + Normalized(LoadU(kFloats, beam.logit + i), frame);
    const Floats on_blank = LoadU(kFloats, beam.total + i) + Splat(blank_score);
    const Floats label_odds = Odds(own, inflow);
    const Floats odds = Odds(main_path, on_blank);
    const Floats total =
        Max(main_path, on_blank) +
        LogOnePlus(IfThenElse(main_path > on_blank, label_odds + odds,
                              MulAdd(odds, label_odds, odds)));
    StoreU(main_path + LogOnePlus(label_odds), kFloats, beam.on_label + i);
    StoreU(on_blank, kFloats, beam.on_blank + i);
    StoreU(total, kFloats, beam.new_total + i);
    StoreU(total, kFloats, scores + i);
    StoreU(Iota(kInts, i), kInts, sources + i);
    StoreU(Set(kInts, kUnextended), kInts, labels + i);
    lowest = IfThenElse(Before(count - i), Min(total, lowest), lowest);
  }
  return ReduceMin(kFloats, lowest);
}

inline bool RebaseIfSorted(const BeamColumns& columns, int count,
                           float* on_blank) {
  const BeamColumns beam = columns;
  Mask rising = MaskFalse(kFloats);
  for (int i = 0; i < count - 1; i += kLanes) {
    rising = Or(rising, And(LoadU(kFloats, beam.new_total + i + 1) >
                                LoadU(kFloats, beam.new_total + i),
                            Before(count - 1 - i)));
  }
  if (!AllFalse(kFloats, rising) || beam.new_total[count - 1] == -kInfinity) {
    return false;
  }
  const Floats best = Splat(beam.new_total[0]);
  for (int i = 0; i < count; i += kLanes) {
    StoreU(LoadU(kFloats, beam.new_total + i) - best, kFloats, beam.total + i);
    StoreU(LoadU(kFloats, beam.on_blank + i) - best, kFloats, on_blank + i);
    StoreU(LoadU(kFloats, beam.on_label + i) - best, kFloats,
           beam.on_label + i);
  }
  return true;
}

inline int CountAbove(const float* scores, int count, float threshold) {
  int above = 0;
  int i = 0;
  for (; i + kLanes < count; i += kLanes) {
    above += Count(LoadU(kFloats, scores + i) > Splat(threshold));
  }
  return above + Count(And(LoadU(kFloats, scores + i) > Splat(threshold),
                           Before(count - i)));
}

inline int ListReaching(const float* scores, int count, float floor,
                        int32_t* places) {
  const Floats floors = FiniteFloor(floor);
  Ints indices = Iota(kInts, 0);
  int listed = 0;
  int i = 0;
  for (; i + kLanes < count; i += kLanes, indices += Set(kInts, kLanes)) {
    const Mask lanes = LoadU(kFloats, scores + i) >= floors;
    StoreChosen(indices, lanes, places + listed);
    listed += Count(lanes);
  }
  const Mask lanes =
      And(LoadU(kFloats, scores + i) >= floors, Before(count - i));
  StoreChosen(indices, lanes, places + listed);
  return listed + Count(lanes);
}

inline Cut Bisect(const float* scores, int count, float low, float high,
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

inline int KeepAbove(const CandidateColumns& candidates, int count,
                     float threshold) {
  const auto [scores, sources, labels] = candidates;
  int kept = 0;
  for (int i = 0; i < count; i += kLanes) {
    const Floats v = LoadU(kFloats, scores + i);
    const Mask lanes = And(v > Splat(threshold), Before(count - i));
    StoreChosen(v, lanes, scores + kept);
    StoreChosen(LoadU(kInts, sources + i), lanes, sources + kept);
    StoreChosen(LoadU(kInts, labels + i), lanes, labels + kept);
    kept += Count(lanes);
  }
  return kept;
}

inline int AppendChildren(Parent parent, float bound, LabelColumns& labels,
                          const CandidateColumns& candidates, int count) {
  const auto [ids, label_scores, label_count] = LabelColumns(labels);
  const auto [scores, sources, child_ids] = candidates;
  int kept = 0;
  for (int i = 0; i < label_count; i += kLanes) {
    const Mask listed = Before(label_count - i);
    const Ints id = LoadU(kInts, ids + i);
    const Floats label_score = LoadU(kFloats, label_scores + i);
    const Floats hope = label_score + Splat(parent.total);
    const Floats score =
        IfThenElse(RebindMask(kFloats, id == Set(kInts, parent.last_id)),
                   label_score + Splat(parent.on_blank), hope);
    const Mask admitted = And(score > Splat(bound), listed);
    StoreChosen(score, admitted, scores + count);
    StoreU(Set(kInts, parent.place), kInts, sources + count);
    StoreChosen(id, admitted, child_ids + count);
    count += Count(admitted);
    const Mask hopeful = And(hope > Splat(bound), listed);
    StoreChosen(id, hopeful, ids + kept);
    StoreChosen(label_score, hopeful, label_scores + kept);
    kept += Count(hopeful);
  }
  labels.count = kept;
  return count;
}

inline int CountBelow(const int32_t* ids, int count, int32_t id) {
  int below = 0;
  int i = 0;
  do {
    const Mask lower =
        RebindMask(kFloats, LoadU(kInts, ids + i) < Set(kInts, id));
    below += Count(And(lower, Before(count - i)));
  } while ((i += kLanes) < count);
  return below;
}
