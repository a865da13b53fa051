// The kernels that run over frames.

constexpr int kFloatsPerLine = 16;

// Adds addresses, not pointers, since past the last frame there is no object.
[[gnu::always_inline]] inline void Prefetch(const float* row, int64_t ahead) {
  const uintptr_t address =
      reinterpret_cast<uintptr_t>(row) + ahead * sizeof(float);
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);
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

  // In a wide frame most stretches hold nothing, so one test skips them. It
  // reads `highs`, if SurveyWide has left them.
  [[gnu::always_inline]] TFAL_SIMD void OfferFrame(
      const float* row, int classes, Floats floor,
      const float* highs = nullptr) {
    int i = 0;
    for (int high = 0; i <= classes - kStretch; i += kStretch, high += kLanes) {
      const float* at = row + i;
      const Floats best =
          highs != nullptr
              ? Load(highs + high)
              : Max(Max(Load(at), Load(at + kLanes)),
                    Max(Load(at + 2 * kLanes), Load(at + 3 * kLanes)));
      if (__builtin_expect(AtLeast(best, floor) == 0, 1)) continue;
      for (int j = 0; j < kStretch; j += kLanes)
        Offer(Load(at + j), i + j, floor);
    }
    for (; i < classes; i += kLanes) {
      Offer(LoadFirst(row + i, LanesLeft(classes - i), -kInfinity), i, floor);
    }
  }
};

TFAL_SIMD int Select(const float* logits, int classes, int blank, float floor,
                     int32_t* labels, float* selected) {
  Selector selector{blank, labels, selected};
  selector.OfferFrame(logits, classes, FiniteFloor(floor));
  return selector.count;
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
#pragma GCC unroll 8
    for (int i = 0; i < kVectors; ++i) {
      selector.Offer(v[i], i * kLanes, floor);
      v[i] -= peak;
    }
    Floats sums[kVectors] = {};
    AddExps<kVectors>(v, sums);
    for (int i = 1; i < kVectors; ++i) sums[0] += sums[i];
    result.peak[frame] = peak;
    result.log_sum[frame] = ReduceSum(sums[0]);
    result.end[frame] = selector.count;
  }
}

// What one pass leaves of a wide frame.
struct Survey {
  float sum;     // Of exp(logit - shift).
  Floats peaks;  // Each lane is the largest of its own share of the frame.
};

// `highs` gets each stretch's largest logit in every lane.
[[gnu::always_inline]] TFAL_SIMD Survey SurveyWide(const float* row,
                                                   int classes, float shift,
                                                   float* highs) {
  constexpr int kFloatsAhead = 2048;
  Survey survey;
  Floats sums[kUnroll] = {};
  survey.peaks = Splat(-kInfinity);
  int i = 0;
  for (; i + kStretch <= classes; i += kStretch, highs += kLanes) {
    for (int line = 0; line < kStretch; line += kFloatsPerLine) {
      Prefetch(row, kFloatsAhead + i + line);
    }
    Floats v[kUnroll];
    for (int u = 0; u < kUnroll; ++u) v[u] = Load(row + i + u * kLanes);
    const Floats high = Max(Max(v[0], v[1]), Max(v[2], v[3]));
    Store(high, highs);
    survey.peaks = Max(high, survey.peaks);
    for (Floats& lanes : v) lanes -= shift;
    AddExps<kUnroll>(v, sums);
  }
  for (; i < classes; i += kLanes) {
    const Floats v = LoadFirst(row + i, LanesLeft(classes - i), -kInfinity);
    survey.peaks = Max(v, survey.peaks);
    sums[0] += Exp(v - shift);
  }
  survey.sum = ReduceSum((sums[0] + sums[1]) + (sums[2] + sums[3]));
  return survey;
}

// As FloorForBest, for more logits than one vector of peaks can bound.
TFAL_SIMD float FloorForMany(const float* highs, int stretches, int wanted) {
  Floats peaks[kUnroll];
  for (int u = 0; u < kUnroll; ++u) {
    peaks[u] = Splat(-kInfinity);
    for (int i = u; i < stretches; i += kUnroll) {
      peaks[u] = Max(Load(highs + i * kLanes), peaks[u]);
    }
  }
  return FloorForBest<kUnroll>(peaks, wanted);
}

// A wide frame is read once, and then only where it has something to select.
TFAL_SIMD void ScanWide(const ScanRequest request, const ScanResult result) {
  Selector selector{request.blank, result.labels, result.logits};
  const int classes = request.classes;
  float* const highs = result.scratch;
  for (int frame = 0; frame < request.frames; ++frame) {
    const float* row = request.logits + frame * request.frame_stride;
    const Survey survey = SurveyWide(row, classes, 0, highs);
    const float peak = result.peak[frame] = ReduceMax(survey.peaks);
    result.log_sum[frame] = survey.sum;

    Floats floor = FiniteFloor(SelectionFloor(peak, request.margin));
    const int wanted = request.wanted;
    const int reaching = CountLanes(AtLeast(survey.peaks, floor));
    if (wanted >= kLanes / 2) {
      if (kUnroll * reaching > wanted + 1) {
        floor =
            Max(floor, Splat(FloorForMany(highs, classes / kStretch, wanted)));
      }
    } else if (wanted > 0 && reaching > wanted + 1) {
      floor = Max(floor, Splat(FloorForBest<1>(&survey.peaks, wanted)));
    }
    selector.OfferFrame(row, classes, floor, highs);
    result.end[frame] = selector.count;
  }
}

// Wide frames' exponentials were summed without waiting for their peaks. This
// divides those out, or sums again if one lies near the end of a float's range.
TFAL_SIMD void SubtractPeaks(const ScanRequest& request,
                             const ScanResult& result) {
  constexpr float kLowestPeak = -30, kHighestPeak = 60;
  for (int i = 0; i < request.frames; i += kLanes) {
    const int frames = LanesLeft(request.frames - i);
    const Floats peaks = LoadFirst(result.peak + i, frames, 0);
    const Ints is_safe = (peaks >= kLowestPeak) & (peaks <= kHighestPeak);
    Floats sums = LoadFirst(result.log_sum + i, frames, 1) /
                  Exp(is_safe ? peaks : Floats{});
    for (Lanes unsafe = Above(is_safe ? Floats{} : Splat(1), Floats{});
         unsafe != 0; unsafe &= unsafe - 1) {
      const int lane = __builtin_ctz(unsafe);
      sums[lane] =
          SurveyWide(request.logits + (i + lane) * request.frame_stride,
                     request.classes, peaks[lane], result.scratch)
              .sum;
    }
    Store(sums, result.log_sum + i);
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
      SubtractPeaks(request, result);
  }
  LogAll(result.log_sum, request.frames, result.log_sum);
}
