// What the sanitizers must see: bad arguments, damaged files, the order of
// freeing, and threads. tests/hosts compares the answers with Python's.

#include "tfal/tfal.h"

#include <cmath>
#include <fstream>
#include <memory>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "tensorflow_addons_like/core/util/base/unicode.h"
#include "tensorflow_addons_like/core/util/ctc/decoder.h"
#include "tools/testing/test.h"

namespace {

constexpr int kClasses = 4;

std::string SavedDecoder() {
  tfal::ctc::DecoderSpec spec;
  spec.labels = std::make_shared<tfal::ctc::Labels>(
      std::vector<std::string>{"", " ", "a", "b"}, 0, "auto");
  spec.search.beam_width = 8;
  spec.search.beam_margin = 10;
  spec.frame_rate = 12.5;
  return tfal::ctc::Decoder(spec).ToFile().ToString();
}

// A frame for each character. "_" is the blank, and "?" is a, or else b.
std::vector<float> Speak(const std::string& text) {
  std::vector<float> logits(text.size() * kClasses, -20);
  for (size_t i = 0; i < text.size(); ++i) {
    float* const frame = &logits[i * kClasses];
    if (text[i] == '?') {
      frame[2] = 0;
      frame[3] = -1;
    } else {
      frame[std::string("_ ab").find(text[i])] = 0;
    }
  }
  return logits;
}

class TfalTest : public testing::Test {
 protected:
  void SetUp() override {
    const std::string file = SavedDecoder();
    Ok(tfal_decoder_from_bytes(file.data(), file.size(), &decoder_, &error_));
    Ok(tfal_options_new(&options_, &error_));
  }
  void TearDown() override {
    tfal_decoder_free(decoder_);
    tfal_options_free(options_);
    tfal_stream_free(stream_);
    tfal_partial_free(partial_);
    tfal_result_free(result_);
  }

  void Ok(tfal_status status) {
    EXPECT_EQ(status, TFAL_OK);
    EXPECT_STREQ(error_.message, "");
  }
  void Refused(tfal_status status, const std::string& cause,
               tfal_status expected = TFAL_INVALID_ARGUMENT) {
    EXPECT_EQ(status, expected) << cause;
    EXPECT_NE(std::string(error_.message).find(cause), std::string::npos)
        << error_.message << " lacks " << cause;
  }
  tfal_status Feed(const std::string& text) {
    tfal_partial_free(partial_);
    return tfal_stream_feed(stream_, Speak(text).data(), TFAL_FLOAT32,
                            text.size(), kClasses, &partial_, &error_);
  }

  tfal_error error_;
  tfal_decoder* decoder_ = nullptr;
  tfal_options* options_ = nullptr;
  tfal_stream* stream_ = nullptr;
  tfal_partial* partial_ = nullptr;
  tfal_result* result_ = nullptr;
};

TEST_F(TfalTest, AListOutlivesItsDecoder) {
  EXPECT_EQ(tfal_decoder_classes(decoder_), kClasses);
  EXPECT_EQ(tfal_decoder_frame_rate(decoder_), 12.5);
  Ok(tfal_options_set_nbest(options_, 2, &error_));
  Ok(tfal_decode(decoder_, Speak("ab_ ?").data(), TFAL_FLOAT32, 5, kClasses,
                 options_, &result_, &error_));
  tfal_decoder_free(std::exchange(decoder_, nullptr));
  EXPECT_STREQ(tfal_result_text(result_), "ab a");
  const tfal_result* second = tfal_result_next(result_);
  EXPECT_STREQ(tfal_result_text(second), "ab b");
  EXPECT_NEAR(tfal_result_score(result_) - tfal_result_score(second), 1, 1e-4);
  EXPECT_EQ(tfal_result_next(second), nullptr);
  ASSERT_EQ(tfal_result_label_count(second), 4u);
  EXPECT_EQ(tfal_result_labels(second)[3], 3);
  ASSERT_EQ(tfal_result_word_count(second), 2u);
  const tfal_word& word = *tfal_result_word(second, 1);
  EXPECT_STREQ(word.text, "b");
  EXPECT_TRUE(word.text_size == 1 && word.start == 4 && word.end == 5);
  EXPECT_NEAR(word.confidence, 1 / (1 + std::exp(1)), 1e-5);
  EXPECT_EQ(tfal_result_word(second, 2), nullptr);
}

TEST_F(TfalTest, AStreamAndItsPartialsOutliveWhatMadeThem) {
  Ok(tfal_options_add_hotword(options_, "Bee\t5\tb", &error_));
  Ok(tfal_options_add_hotword(options_, "xyz", &error_));
  Ok(tfal_options_set_flush_after(options_, 2, &error_));
  Ok(tfal_stream_new(decoder_, options_, &stream_, &error_));
  tfal_decoder_free(std::exchange(decoder_, nullptr));
  tfal_options_free(std::exchange(options_, nullptr));
  Ok(Feed("ab___"));
  EXPECT_EQ(tfal_partial_silent_frames(partial_), 3);
  ASSERT_EQ(tfal_partial_new_word_count(partial_), 1u);
  EXPECT_STREQ(tfal_partial_new_word(partial_, 0)->text, "ab");
  const std::string warning = tfal_partial_warning(partial_);
  EXPECT_NE(warning.find("cannot spell 1 of the 2"), std::string::npos);
  Ok(Feed("?"));
  EXPECT_STREQ(tfal_partial_warning(partial_), "");
  Ok(tfal_stream_flush(stream_, nullptr, &error_));
  Ok(tfal_stream_finish(stream_, &result_, &error_));
  Refused(tfal_stream_flush(stream_, nullptr, &error_), "finished");
  tfal_stream_free(std::exchange(stream_, nullptr));
  EXPECT_STREQ(tfal_result_text(result_), "ab Bee");
  EXPECT_EQ(tfal_result_warning(result_), warning);
  const char *text, *stable;
  size_t size;
  Ok(tfal_partial_text(partial_, &text, &size, &error_));
  Ok(tfal_partial_stable(partial_, &stable, nullptr, &error_));
  EXPECT_EQ(std::string(text, size), "ab Bee");
  EXPECT_STREQ(stable, "ab");
}

TEST_F(TfalTest, RefusesNull) {
  Ok(tfal_stream_new(decoder_, nullptr, &stream_, &error_));
  Ok(Feed("a"));
  tfal_decoder* decoder = decoder_;
  tfal_stream* stream = stream_;
  const char* text = "";
  tfal_error* const e = &error_;
  const auto null = [&](tfal_status status, const std::string& name) {
    Refused(status, name + " is null");
  };
  null(tfal_decoder_open(nullptr, &decoder, e), "path");
  null(tfal_decoder_open("x", nullptr, e), "decoder");
  null(tfal_decoder_from_bytes(nullptr, 9, &decoder, e), "bytes");
  null(tfal_decoder_from_bytes("x", 1, nullptr, e), "decoder");
  null(tfal_options_new(nullptr, e), "options");
  null(tfal_options_add_hotword(nullptr, "a", e), "options");
  null(tfal_options_add_hotword(options_, nullptr, e), "hotword");
  null(tfal_options_set_nbest(nullptr, 1, e), "options");
  null(tfal_options_set_flush_after(nullptr, 1, e), "options");
  null(tfal_decode(nullptr, nullptr, TFAL_FLOAT32, 0, 4, nullptr, &result_, e),
       "decoder");
  null(tfal_decode(decoder_, nullptr, TFAL_FLOAT32, 0, 4, nullptr, nullptr, e),
       "result");
  null(tfal_stream_new(nullptr, nullptr, &stream, e), "decoder");
  null(tfal_stream_new(decoder_, nullptr, nullptr, e), "stream");
  null(tfal_stream_feed(nullptr, nullptr, TFAL_FLOAT32, 0, 4, nullptr, e),
       "stream");
  null(tfal_stream_flush(nullptr, nullptr, e), "stream");
  null(tfal_stream_finish(nullptr, &result_, e), "stream");
  null(tfal_stream_finish(stream_, nullptr, e), "result");
  null(tfal_partial_text(nullptr, &text, nullptr, e), "partial");
  null(tfal_partial_stable(partial_, nullptr, nullptr, e), "text");
  EXPECT_TRUE(!decoder && !stream && !text);
  EXPECT_EQ(tfal_options_new(nullptr, nullptr), TFAL_INVALID_ARGUMENT);
  Ok(Feed("b"));
}

TEST_F(TfalTest, ANullHandleIsEmpty) {
  EXPECT_EQ(std::string(tfal_decoder_warning(nullptr)) +
                tfal_result_text(nullptr) + tfal_result_warning(nullptr) +
                tfal_partial_warning(nullptr),
            "");
  EXPECT_FALSE(
      tfal_decoder_classes(nullptr) || tfal_decoder_frame_rate(nullptr) ||
      tfal_result_text_size(nullptr) || tfal_result_word_count(nullptr) ||
      tfal_result_word(nullptr, 0) || tfal_result_label_count(nullptr) ||
      tfal_result_labels(nullptr) || tfal_result_next(nullptr) ||
      tfal_partial_new_word_count(nullptr) ||
      tfal_partial_new_word(nullptr, 0) || tfal_partial_silent_frames(nullptr));
  EXPECT_EQ(tfal_result_score(nullptr), -INFINITY);
}

TEST_F(TfalTest, RefusesBadFramesAndTheStreamGoesOn) {
  Ok(tfal_stream_new(decoder_, nullptr, &stream_, &error_));
  Ok(Feed("a"));
  std::vector<float> logits = Speak("bb");
  logits[5] = NAN;
  const char* const values = reinterpret_cast<const char*>(logits.data());
  const struct {
    const void* values;
    tfal_type type;
    int64_t frames, classes;
    const char* cause;
  } cases[] = {
      {nullptr, TFAL_FLOAT32, 2, 4, "values is null"},
      {values + 2, TFAL_FLOAT32, 1, 4, "a multiple of 4"},
      {values, 0, 2, 4, "type is 0"},
      {values, TFAL_FLOAT32, -1, 4, "-1 frames"},
      {values, TFAL_FLOAT32, 2, -4, "-4 classes"},
      {values, TFAL_FLOAT32, INT64_MAX, 4, "2^31 frames"},
      {values, TFAL_FLOAT32, 2, INT64_MAX, "4 labels"},
      {values, TFAL_FLOAT32, 2, 0, "4 labels"},
      {values, TFAL_FLOAT32, 4, 2, "swapped"},
      {values, TFAL_FLOAT32, 2, 4, "NaN"},
  };
  for (const auto& [data, type, frames, classes, cause] : cases) {
    Refused(tfal_decode(decoder_, data, type, frames, classes, nullptr,
                        &result_, &error_),
            cause);
    Refused(tfal_stream_feed(stream_, data, type, frames, classes, nullptr,
                             &error_),
            cause);
  }
  Ok(tfal_stream_feed(stream_, nullptr, TFAL_FLOAT64, 0, 4, nullptr, &error_));
  const uint16_t b[] = {0xff80, 0xff80, 0xff80, 0};
  Ok(tfal_stream_feed(stream_, b, TFAL_BFLOAT16, 1, 4, nullptr, &error_));
  Ok(tfal_stream_finish(stream_, &result_, &error_));
  EXPECT_STREQ(tfal_result_text(result_), "ab");
}

TEST_F(TfalTest, RefusesBadOptions) {
  Refused(tfal_options_set_nbest(options_, 0, &error_), "at least 1");
  Refused(tfal_options_set_flush_after(options_, 0, &error_), "at least 1");
  Refused(tfal_options_add_hotword(options_, "a\t\xff", &error_), "weight");
  Ok(tfal_options_set_nbest(options_, INT64_MAX, &error_));
  Ok(tfal_decode(decoder_, nullptr, TFAL_FLOAT32, 0, kClasses, options_,
                 &result_, &error_));
  EXPECT_EQ(tfal_result_next(result_), nullptr);
  Ok(tfal_options_add_hotword(options_, "a\tinf", &error_));
  Refused(tfal_stream_new(decoder_, options_, &stream_, &error_), "weight");
}

TEST_F(TfalTest, RefusesDamagedFiles) {
  const std::string file = SavedDecoder();
  tfal_decoder* decoder;
  for (size_t i = 0; i < file.size(); ++i) {
    std::string damaged = file;
    damaged[i] ^= 4;
    Refused(
        tfal_decoder_from_bytes(damaged.data(), file.size(), &decoder, &error_),
        "the bytes", TFAL_FORMAT_ERROR);
    Refused(tfal_decoder_from_bytes(file.data(), i, &decoder, &error_),
            "the bytes", TFAL_FORMAT_ERROR);
  }
  Refused(tfal_decoder_from_bytes(file.data(), -1, &decoder, &error_),
          "size is -1");
  const std::string folder = testing::TempDir(), path = folder + "/cut.ctc";
  std::ofstream(path) << file.substr(1);
  Refused(tfal_decoder_open(path.c_str(), &decoder, &error_), "cut.ctc",
          TFAL_FORMAT_ERROR);
  Refused(tfal_decoder_open(folder.c_str(), &decoder, &error_), "directory",
          TFAL_FILE_ERROR);
}

TEST_F(TfalTest, ALongMessageKeepsItsCauseAndIsUtf8) {
  for (size_t size = 990; size < 1030; ++size) {
    std::string path = "\xff/";
    while (path.size() < size) path += path.size() % 7 ? "é" : "/";
    tfal_decoder* decoder;
    Refused(tfal_decoder_open(path.c_str(), &decoder, &error_),
            ": No such file or directory", TFAL_FILE_ERROR);
    EXPECT_EQ(tfal::RepairUtf8(error_.message), error_.message);
  }
}

TEST_F(TfalTest, ThreadsShareADecoderAndOptions) {
  Ok(tfal_options_add_hotword(options_, "b\t5", &error_));
  std::vector<std::thread> threads;
  for (int i = 0; i < 8; ++i) {
    threads.emplace_back([&] {
      const std::vector<float> logits = Speak("ab ?");
      for (int turn = 0; turn < 20; ++turn) {
        tfal_result *whole, *streamed;
        tfal_stream* stream;
        tfal_decode(decoder_, logits.data(), TFAL_FLOAT32, 4, kClasses,
                    options_, &whole, nullptr);
        tfal_stream_new(decoder_, options_, &stream, nullptr);
        tfal_stream_feed(stream, logits.data(), TFAL_FLOAT32, 4, kClasses,
                         nullptr, nullptr);
        tfal_stream_finish(stream, &streamed, nullptr);
        tfal_stream_free(stream);
        for (tfal_result* result : {whole, streamed}) {
          EXPECT_STREQ(tfal_result_text(result), "ab b");
          tfal_result_free(result);
        }
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace
