// transcribe DECODER FRAMES [HOTWORD...]: prints the two best texts of a file
// of float32 frames, and then each word as a stream makes it final.

#include <stdio.h>
#include <stdlib.h>
#include <tfal/tfal.h>

enum { kMostFrames = 3000, kChunkFrames = 25 };

static tfal_error error;

static void check(tfal_status status) {
  if (status == TFAL_OK) return;
  fprintf(stderr, "%s\n", error.message);
  exit(1);
}

// For example, a hotword that the labels cannot spell.
static void warn(const char* warning) {
  if (*warning) fprintf(stderr, "%s\n", warning);
}

static void print_new_words(tfal_partial* partial) {
  for (size_t i = 0; i < tfal_partial_new_word_count(partial); ++i) {
    const tfal_word* word = tfal_partial_new_word(partial, i);
    printf("%s %d %d %.2f\n", word->text, (int)word->start, (int)word->end,
           word->confidence);
  }
  tfal_partial_free(partial);
}

int main(int argc, char** argv) {
  if (argc < 3) {
    fputs("usage: transcribe DECODER FRAMES [HOTWORD...]\n", stderr);
    return 2;
  }
  tfal_decoder* decoder;
  check(tfal_decoder_open(argv[1], &decoder, &error));
  warn(tfal_decoder_warning(decoder));
  tfal_options* options;
  check(tfal_options_new(&options, &error));
  check(tfal_options_set_nbest(options, 2, &error));
  for (int i = 3; i < argc; ++i) {
    check(tfal_options_add_hotword(options, argv[i], &error));
  }

  // In a real program these come from the acoustic model.
  const int64_t classes = tfal_decoder_classes(decoder);
  float* values = calloc(kMostFrames, classes * sizeof(float));
  FILE* file = fopen(argv[2], "rb");
  if (!values || !file) {
    perror(argv[2]);
    return 1;
  }
  const size_t frame_size = classes * sizeof(float);
  const size_t size = fread(values, 1, kMostFrames * frame_size, file);
  const int64_t frames = size / frame_size;
  if (size % frame_size != 0 || fgetc(file) != EOF) {
    fprintf(stderr, "%s must hold up to %d frames of %d floats\n", argv[2],
            kMostFrames, (int)classes);
    return 1;
  }
  fclose(file);

  tfal_result* result;
  check(tfal_decode(decoder, values, TFAL_FLOAT32, frames, classes, options,
                    &result, &error));
  warn(tfal_result_warning(result));
  for (const tfal_result* one = result; one; one = tfal_result_next(one)) {
    printf("%.2f %s\n", tfal_result_score(one), tfal_result_text(one));
  }
  tfal_result_free(result);

  tfal_stream* stream;
  tfal_partial* partial;
  check(tfal_stream_new(decoder, options, &stream, &error));
  for (int64_t at = 0; at < frames; at += kChunkFrames) {
    const int64_t left = frames - at;
    check(tfal_stream_feed(stream, values + at * classes, TFAL_FLOAT32,
                           left < kChunkFrames ? left : kChunkFrames, classes,
                           &partial, &error));
    print_new_words(partial);
  }
  check(tfal_stream_flush(stream, &partial, &error));
  print_new_words(partial);

  tfal_stream_free(stream);
  tfal_options_free(options);
  tfal_decoder_free(decoder);
  free(values);
  return 0;
}
