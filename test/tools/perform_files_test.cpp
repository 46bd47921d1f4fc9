// `stylenet perform`, run as a program: where it writes, and what it will not overwrite.
#include <sys/xattr.h>

#include <fstream>

#include "test/catch.h"
#include "test/tools/studio.h"

namespace fs = std::filesystem;
using stylenet::midi::test::Bytes;
using stylenet::midi::test::text;

TEST_CASE("the input is not overwritten by any path or link, unless that is asked for") {
  const Studio studio;
  const Bytes song = studio.read("song.mid");
  fs::create_symlink("song.mid", studio / "soft.mid");
  fs::create_hard_link(studio / "song.mid", studio / "hard.mid");
  for (const char* out : {"song.mid", "./song.mid", "soft.mid", "hard.mid", ".", "new/../"}) {
    CAPTURE(out);
    const Ended ended = studio.perform("song.mid", out);
    CHECK(ended.status == 1);
    CHECK_THAT(ended.output, mentions("--overwrite-input"));
  }
  CHECK(studio.perform(".", "other/..").status == 1);
  CHECK_THAT(studio.perform("song.mid", "model.safetensors").output, mentions("is the model"));
  CHECK_THAT(studio.perform("song.mid", "hard.mid", {"--soundfont=soft.mid"}).output,
             mentions("is the SoundFont"));
  CHECK(studio.read("song.mid") == song);

  REQUIRE(studio.perform("song.mid", "song.mid", {"--overwrite-input"}).status == 0);
  CHECK(studio.read("song.mid") != song);
}

TEST_CASE("a file goes into an output that is a folder") {
  const Studio studio;
  CHECK(studio.perform("song.mid", "new/").status == 0);
  CHECK(fs::remove(studio / "new/song.mid"));
  CHECK(studio.perform("song.mid", "new").status == 0);
  CHECK(fs::exists(studio / "new/song.mid"));
}

TEST_CASE("in a folder, a bad file stops no other, and the exit status tells of it") {
  const Studio studio;
  REQUIRE(studio.perform("song.mid", "out.mid").status == 0);
  studio.write("in/a.mid", text("not music"));
  studio.write("in/._b.mid", text("litter"));
  studio.write("in/été/$(b) {}.MID", studio.read("song.mid"));
  const Ended ended = studio.perform("in/", "out");
  CHECK(ended.status == 1);
  CHECK_THAT(ended.output, mentions("error: in/a.mid") && mentions("1 file written, 1 failed"));
  CHECK(studio.read("out/été/$(b) {}.MID") == studio.read("out.mid"));
  CHECK_FALSE(fs::exists(studio / "out/a.mid"));

  fs::remove(studio / "in/a.mid");
  CHECK(studio.perform("in", "out").status == 0);
  CHECK_THAT(studio.perform("in", "out.mid").output, mentions("out.mid: cannot create"));
  fs::create_directory(studio / "empty");
  CHECK_THAT(studio.perform("empty", "out").output, mentions("no MIDI files"));
}

TEST_CASE("an output folder inside the input folder is not read, and keeps the user's own files") {
  const Studio studio;
  studio.write("in/a.mid", studio.read("song.mid"));
  CHECK(studio.perform("in", "in/played").status == 0);
  CHECK(studio.perform("in", "in/played").status == 0);
  CHECK_FALSE(fs::exists(studio / "in/played/played"));

  const Bytes another = serialize(stylenet::midi::test::plain_file({{0, 96}}));
  studio.write("in/played/a.mid", another);
  CHECK_THAT(studio.perform("in", "in/played").output, mentions("this exists"));
  CHECK(studio.read("in/played/a.mid") == another);
}

TEST_CASE("a file of the user's own in an output folder is kept, unless --overwrite is given") {
  const Studio studio;
  studio.write("in/a.mid", studio.read("song.mid"));
  studio.write("in/b.mid", studio.read("song.mid"));
  const Bytes recording = serialize(stylenet::midi::test::plain_file({{0, 96}}));
  for (const Bytes& own : {recording, text("not even MIDI")}) {
    studio.write("takes/a.mid", own);
    for (const char* in : {"in", "in/a.mid"}) {
      const Ended ended = studio.perform(in, "takes", {"--overwrite-input"});
      CHECK(ended.status == 1);
      CHECK_THAT(ended.output, mentions("takes/a.mid: this exists") && mentions("--overwrite"));
      CHECK(studio.read("takes/a.mid") == own);
    }
    CHECK(studio.perform("in", "takes", {"--overwrite"}).status == 0);
    CHECK(studio.read("takes/a.mid") == studio.read("takes/b.mid"));
  }
  CHECK(studio.perform("in", "in", {"--overwrite"}).status == 1);
  CHECK(studio.read("in/a.mid") == studio.read("song.mid"));
}

TEST_CASE("a recording is not taken for an earlier output because only its velocities differ") {
  const Studio studio;
  const Bytes recording = studio.read("song.mid");
  studio.write("takes/a.mid", recording);
  REQUIRE(studio.perform("takes", "played").status == 0);
  CHECK_THAT(studio.perform("played", "takes").output, mentions("takes/a.mid: this exists"));
  CHECK(studio.read("takes/a.mid") == recording);

  // As an editor would, in the same file, which keeps its attributes.
  std::ofstream(studio / "played/a.mid") << std::string(recording.begin(), recording.end());
  CHECK_THAT(studio.perform("takes", "played").output, mentions("played/a.mid: this exists"));
  CHECK(studio.read("played/a.mid") == recording);
}

TEST_CASE("an earlier output is replaced by another performance of its input, and of no other") {
  const Studio studio;
  if (setxattr((studio / "song.mid").c_str(), "user.test", "", 0, 0) != 0) {
    WARN("Skipped: this file system has no extended attributes");
    return;
  }
  REQUIRE(studio.perform("song.mid", "played/").status == 0);
  const Bytes first = studio.read("played/song.mid");
  CHECK(studio.perform("song.mid", "played/", {"--level=20"}).status == 0);
  CHECK(studio.read("played/song.mid") != first);

  studio.write("other/song.mid", first);
  CHECK_THAT(studio.perform("other", "played").output, mentions("this exists"));
}

TEST_CASE("files that share the cores get the bytes, messages and scores that they get alone") {
  const Studio studio;
  std::mt19937 random(4);
  for (int i = 10; i < 40; ++i) {
    const auto music = stylenet::midi::test::random_music(random, i % 8 == 2 ? 3000 : 5 * i);
    studio.write("in/" + std::to_string(i) + ".mid",
                 i % 9 == 0 ? text("bad") : serialize(stylenet::midi::test::plain_file(music)));
  }
  // The pretrained model is large enough for a lone file's work to be split among threads.
  const auto run = [&](std::vector<std::string> arguments, const std::string& threads) {
    arguments.insert(arguments.end(), {"--device=cpu", "--threads=" + threads});
    const std::string output = studio.run(arguments).output;
    return output.substr(output.find('\n'));  // after the line that names the device
  };
  const std::string said = run({"perform", "in", "-o", "out"}, "1");
  CHECK_THAT(said, mentions("27 files written, 3 failed"));
  fs::remove_all(studio / "out");
  CHECK(run({"perform", "in", "-o", "out"}, "4") == said);
  for (const std::string name : {"10.mid", "11.mid", "34.mid", "39.mid"}) {
    run({"perform", "in/" + name, "-o", "alone.mid"}, "4");
    CHECK(studio.read("out/" + name) == studio.read("alone.mid"));
  }
  const std::string scores = run({"eval", "--json", "in/11.mid", "in"}, "1");
  CHECK_THAT(scores, mentions("in/39.mid"));
  CHECK(run({"eval", "--json", "in/11.mid", "in"}, "4") == scores);
}

TEST_CASE("one input's output never replaces another input") {
  const Studio studio;
  const Bytes song = studio.read("song.mid");
  studio.write("in/a.mid", song);
  studio.write("in/in/a.mid", song);
  CHECK_THAT(studio.perform("in", ".", {"--overwrite-input"}).output, mentions("another input"));
  CHECK(studio.read("in/a.mid") == song);
  CHECK_FALSE(fs::exists(studio / "a.mid"));
}
