// The bodies of the kernels in kernels.h, over the primitives of vectors.inc.

constexpr int kUnroll = 4;
constexpr int kStretch = kUnroll * kLanes;

constexpr int kFloatsPerLine = 16;

// Adds addresses, not pointers, since past the last frame there is no object.
[[gnu::always_inline]] inline void Prefetch(const float* row, int64_t ahead) {
  const uintptr_t address =
      reinterpret_cast<uintptr_t>(row) + ahead * sizeof(float);
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);
}

TFAL_SIMD int LanesLeft(int remaining) {
  return remaining < kLanes ? remaining : kLanes;
}

// Adds exp(x) to each sum, to 2e-7 for x < 88. NaN stays NaN. Tiny results are
// rounded up to e^-69, which spares the processor its slow subnormal numbers.
// Each step waits for the last, so several vectors take each step together.
template <int kCount>
[[gnu::always_inline]] TFAL_SIMD void AddExps(const Floats* x, Floats* sums) {
  constexpr float kLog2E = 1.44269504f;
  // Adding this leaves the nearest integer in the low bits of the mantissa.
  constexpr float kRounder = 0x1.8p23f + 127;
  constexpr float kSeries[] = {0.00967151297f, 0.0555073375f, 0.240222421f,
                               0.693146978f, 1};
  Floats rounded[kCount], fraction[kCount], power[kCount];
  for (int u = 0; u < kCount; ++u) {
    const Floats clamped = Max(Splat(-69), x[u]);
    rounded[u] = MulAdd(clamped, Splat(kLog2E), Splat(kRounder));
    fraction[u] = MulAdd(clamped, Splat(kLog2E), kRounder - rounded[u]);
    power[u] = Splat(0.00132647274f);
  }
#pragma GCC unroll 5
  for (const float term : kSeries) {
    for (int u = 0; u < kCount; ++u) {
      power[u] = MulAdd(power[u], fraction[u], Splat(term));
    }
  }
  using Bits = uint32_t __attribute__((vector_size(sizeof(Floats))));
  for (int u = 0; u < kCount; ++u) {
    sums[u] = MulAdd(power[u], Floats(Bits(rounded[u]) << 23), sums[u]);
  }
}

TFAL_SIMD Floats Exp(Floats x) {
  Floats sum = {};
  AddExps<1>(&x, &sum);
  return sum;
}

// log((1 + s) / (1 - s)), to 2e-8 for |s| <= 1/2.
TFAL_SIMD Floats LogOfRatio(Floats s) {
  const Floats s2 = s * s;
  const Floats s4 = s2 * s2;
  Floats series = MulAdd(s2, Splat(0.378780984f), Splat(0.154915528f));
  series = MulAdd(series, s4, MulAdd(s2, Splat(0.295668711f), Splat(0.399349593f)));
  series = MulAdd(series, s4, MulAdd(s2, Splat(0.666681329f), Splat(2)));
  return series * s;
}

// log(1 + x), for x in [0, 2].
TFAL_SIMD Floats LogOnePlus(Floats x) { return LogOfRatio(x / (x + 2)); }

TFAL_SIMD Floats Log(Floats x) {
  constexpr int32_t kSqrtHalfBits = 0x3f3504f3;
  // Scaling first makes subnormal numbers normal.
  const Ints bits = Ints(x * 0x1p24f) & 0x7fffffff;
  const Ints exponent = (bits - kSqrtHalfBits) >> 23;
  const Floats mantissa =
      Floats(((bits - kSqrtHalfBits) & 0x7fffff) + kSqrtHalfBits);
  const Floats log =
      MulAdd(__builtin_convertvector(exponent - 24, Floats),
             Splat(0.693147181f), LogOfRatio((mantissa - 1) / (mantissa + 1)));
  return x > 0 ? log : (x == 0 ? Splat(-kInfinity) : x);
}

// exp of the lower less the higher.
TFAL_SIMD Floats Odds(Floats a, Floats b) {
  // Further apart, the lower one adds nothing. Two -inf differ by NaN, which
  // fails the test too.
  constexpr float kNegligible = -19;
  const Floats gap = Floats(Ints(a - b) | INT32_MIN);
  return gap > kNegligible ? Exp(gap) : Floats{};
}

TFAL_SIMD void WidenFloat16(const uint16_t* values, int count, float* out) {
  int i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    Store(LoadHalves(values + i), out + i);
  }
  if (i == count) return;
  uint16_t tail[kLanes] = {};
  __builtin_memcpy(tail, values + i, (count - i) * sizeof *values);
  const Floats wide = LoadHalves(tail);
  __builtin_memcpy(out + i, &wide, (count - i) * sizeof *out);
}

TFAL_SIMD void WidenBfloat16(const uint16_t* values, int count, float* out) {
  for (int i = 0; i < count; ++i) {
    const uint32_t bits = uint32_t{values[i]} << 16;
    __builtin_memcpy(out + i, &bits, sizeof bits);
  }
}

TFAL_SIMD ValueSummary Summarize(const float* values, int count) {
  Floats negated_min = Splat(-kInfinity), max = negated_min, sum = {};
  for (int i = 0; i < count; i += kLanes) {
    const int lanes = LanesLeft(count - i);
    const Floats v = LoadFirst(values + i, lanes, values[i]);
    negated_min = Max(-v, negated_min);
    max = Max(v, max);
    sum += LoadFirst(values + i, lanes, 0);
  }
  return {-ReduceMax(negated_min), ReduceSum(sum), ReduceMax(max)};
}

TFAL_SIMD void LogAll(const float* values, int count, float* out) {
  for (int i = 0; i < count; i += kLanes) {
    Store(Log(LoadFirst(values + i, LanesLeft(count - i), 1)), out + i);
  }
}

// Collects the non-blank logits that reach a floor.
struct Selector {
  int blank;
  int32_t* labels;
  float* logits;
  int count = 0;

  // `v` holds the logits from class `first` on.
  TFAL_SIMD void Offer(Floats v, int first, Floats floor) {
    const unsigned blank_lane = blank - first;
    const Lanes lanes =
        AtLeast(v, floor) & ~(blank_lane < kLanes ? Lanes{1} << blank_lane : 0);
    Store(Compress(LaneIndices() + first, lanes), labels + count);
    Store(Floats(Compress(Ints(v), lanes)), logits + count);
    count += CountLanes(lanes);
  }

  // In a wide frame most stretches hold nothing, so one test skips them.
  TFAL_SIMD void OfferStretch(const float* row, int first, Floats floor) {
    const float* at = row + first;
    const Floats high = Max(Max(Load(at), Load(at + kLanes)),
                            Max(Load(at + 2 * kLanes), Load(at + 3 * kLanes)));
    if (__builtin_expect(AtLeast(high, floor) == 0, 1)) return;
    for (int i = 0; i < kStretch; i += kLanes) {
      Offer(Load(at + i), first + i, floor);
    }
  }
};

// A floor that no -inf reaches.
TFAL_SIMD Floats FiniteFloor(float floor) {
  return Max(Splat(floor), Splat(std::numeric_limits<float>::lowest()));
}

TFAL_SIMD int Select(const float* logits, int classes, int blank, float floor,
                     int32_t* labels, float* selected) {
  Selector selector{blank, labels, selected};
  const Floats floors = FiniteFloor(floor);
  int i = 0;
  for (; i + kStretch <= classes; i += kStretch) {
    selector.OfferStretch(logits, i, floors);
  }
  for (; i < classes; i += kLanes) {
    selector.Offer(LoadFirst(logits + i, LanesLeft(classes - i), -kInfinity), i,
                   floors);
  }
  return selector.count;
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

// A value that `wanted` + 1 logits reach, one of which may be the blank. Each
// lane of `peaks` is the largest of its own share of the frame.
template <int kVectors>
TFAL_SIMD float FloorForBest(const Floats* peaks, int wanted) {
  float values[kVectors * kLanes];
  int32_t higher[kVectors * kLanes];
  __builtin_memcpy(values, peaks, sizeof values);
  CountHigher(values, kVectors * kLanes, higher);
  Floats negated = Splat(-kInfinity);
  for (int u = 0; u < kVectors; ++u) {
    negated =
        Load(higher + u * kLanes) <= wanted ? Max(-peaks[u], negated) : negated;
  }
  return -ReduceMax(negated);
}

TFAL_SIMD float SelectionFloor(float peak, float margin) {
  return margin < 0 ? kInfinity : peak - margin;
}

// Frames of a few vectors stay in registers, and take no branch.
template <int kVectors>
TFAL_SIMD void ScanNarrow(const ScanRequest request, const ScanResult result) {
  Selector selector{request.blank, result.labels, result.logits};
  constexpr int kLast = (kVectors - 1) * kLanes;
  for (int frame = 0; frame < request.frames; ++frame) {
    const float* row = request.logits + frame * request.frame_stride;
    // The search of this block leaves time to fetch the next.
    for (int i = 0; i < kVectors * kLanes; i += kFloatsPerLine) {
      Prefetch(row, request.frames * request.frame_stride + i);
    }
    Floats v[kVectors];
    Floats peaks = v[kVectors - 1] =
        LoadFirst(row + kLast, request.classes - kLast, -kInfinity);
    for (int i = 0; i < kVectors - 1; ++i) {
      v[i] = Load(row + i * kLanes);
      peaks = Max(v[i], peaks);
    }
    const float peak = ReduceMax(peaks);
    const Floats floor = FiniteFloor(SelectionFloor(peak, request.margin));
    Floats sum = {};
#pragma GCC unroll 8
    for (int i = 0; i < kVectors; ++i) {
      sum += Exp(v[i] - peak);
      selector.Offer(v[i], i * kLanes, floor);
    }
    result.peak[frame] = peak;
    result.log_sum[frame] = ReduceSum(sum);
    result.end[frame] = selector.count;
  }
}

// What one pass leaves of a wide frame.
struct Survey {
  float sum;  // Of exp(logit - shift).
  // Each lane is the largest of its own share of the frame.
  Floats peaks[kUnroll];
};

// `highs` gets each stretch's largest logit in every lane.
[[gnu::always_inline]] TFAL_SIMD Survey SurveyWide(const float* row, int classes,
                                                   float shift, float* highs) {
  constexpr int kFloatsAhead = 1024;
  Survey survey;
  Floats sums[kUnroll] = {};
  for (Floats& lanes : survey.peaks) lanes = Splat(-kInfinity);
  int i = 0;
  for (; i + kStretch <= classes; i += kStretch, highs += kLanes) {
    for (int line = 0; line < kStretch; line += kFloatsPerLine) {
      Prefetch(row, kFloatsAhead + i + line);
    }
    Floats v[kUnroll];
    for (int u = 0; u < kUnroll; ++u) {
      v[u] = Load(row + i + u * kLanes);
      survey.peaks[u] = Max(v[u], survey.peaks[u]);
    }
    Store(Max(Max(v[0], v[1]), Max(v[2], v[3])), highs);
    for (Floats& lanes : v) lanes -= shift;
    AddExps<kUnroll>(v, sums);
  }
  for (; i < classes; i += kLanes) {
    const Floats v = LoadFirst(row + i, LanesLeft(classes - i), -kInfinity);
    survey.peaks[0] = Max(v, survey.peaks[0]);
    sums[0] += Exp(v - shift);
  }
  survey.sum = ReduceSum((sums[0] + sums[1]) + (sums[2] + sums[3]));
  return survey;
}

// A wide frame is read once: its exponentials do not wait for its peak. Only if
// that lies near the end of a float's range are they made again.
TFAL_SIMD void ScanWide(const ScanRequest request, const ScanResult result) {
  constexpr float kLowestPeak = -30, kHighestPeak = 60;
  Selector selector{request.blank, result.labels, result.logits};
  const int classes = request.classes;
  float* const highs = result.scratch;
  for (int frame = 0; frame < request.frames; ++frame) {
    const float* row = request.logits + frame * request.frame_stride;
    const Survey survey = SurveyWide(row, classes, 0, highs);
    const Floats* const peaks = survey.peaks;
    const Floats lane_peaks = Max(Max(peaks[0], peaks[1]), Max(peaks[2], peaks[3]));
    const float peak = result.peak[frame] = ReduceMax(lane_peaks);
    result.log_sum[frame] = peak >= kLowestPeak && peak <= kHighestPeak
                                ? survey.sum / Exp(Splat(peak))[0]
                                : SurveyWide(row, classes, peak, highs).sum;

    Floats floor = FiniteFloor(SelectionFloor(peak, request.margin));
    int reaching = 0;
    for (int u = 0; u < kUnroll; ++u) reaching += CountLanes(AtLeast(peaks[u], floor));
    if (request.wanted > 0 && reaching > request.wanted + 1) {
      floor = Max(floor, Splat(request.wanted < kLanes / 2
                        ? FloorForBest<1>(&lane_peaks, request.wanted)
                        : FloorForBest<kUnroll>(peaks, request.wanted)));
    }
    int i = 0;
    for (const float* high = highs; i <= classes - kStretch; i += kStretch, high += kLanes) {
      if (__builtin_expect(AtLeast(Load(high), floor) == 0, 1)) continue;
      for (int at = i; at < i + kStretch; at += kLanes) {
        selector.Offer(Load(row + at), at, floor);
      }
    }
    for (; i < classes; i += kLanes) {
      selector.Offer(LoadFirst(row + i, LanesLeft(classes - i), -kInfinity), i, floor);
    }
    result.end[frame] = selector.count;
  }
}

TFAL_SIMD void Scan(const ScanRequest& request, const ScanResult& result) {
  switch ((request.classes + kLanes - 1) / kLanes) {
    case 1:
      ScanNarrow<1>(request, result);
      break;
    case 2:
      ScanNarrow<2>(request, result);
      break;
    case 3:
      ScanNarrow<3>(request, result);
      break;
    case 4:
      ScanNarrow<4>(request, result);
      break;
    case 5:
      ScanNarrow<5>(request, result);
      break;
    case 6:
      ScanNarrow<6>(request, result);
      break;
    default:
      ScanWide(request, result);
  }
  LogAll(result.log_sum, request.frames, result.log_sum);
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
    const Floats main_path = Max(own, inflow) + ((Load(beam.logit + i) - frame.peak) - frame.log_sum);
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

TFAL_SIMD bool RebaseIfSorted(const BeamColumns& columns, int count, float* on_blank) {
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

constexpr Kernels MakeKernels(const char* name) {
  return {name,        48 * kLanes, WidenFloat16,   WidenBfloat16, Summarize,
          LogAll,      Scan,        Select,         Normalize, Advance, RebaseIfSorted,      CountAbove,
          ListReaching, Bisect,
          CountHigher, KeepAbove,   AppendChildren, CountBelow};
}
