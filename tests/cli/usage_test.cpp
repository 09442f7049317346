#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/command_line.h"
#include "cli/program_test.h"
#include "core/version.h"

namespace pulvinar::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using Usage = ProgramTest;

cli::Arguments parse_run(std::string_view line) {
  return cli::parse_command_line(cli::run_command(), words(line));
}

/// A port of loopback that is ours, and on which nothing listens.
class RefusingPort {
 public:
  RefusingPort() {
    address_.sin_family = AF_INET;
    address_.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    auto* address = reinterpret_cast<sockaddr*>(&address_);
    socklen_t length = sizeof address_;
    if (bind(socket_, address, length) != 0 || getsockname(socket_, address, &length) != 0) {
      throw std::runtime_error("cannot bind a port");
    }
  }
  ~RefusingPort() { close(socket_); }

  [[nodiscard]] int number() const { return ntohs(address_.sin_port); }

 private:
  int socket_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_in address_{};
};

TEST_F(Usage, VersionAndHelpGoToStandardOutput) {
  EXPECT_EQ(succeed("pulvinar --version").out, fmt::format("pulvinar {}\n", version()));
  const std::string general = succeed("pulvinar --help").out;
  for (const cli::Command& command : cli::commands()) {
    EXPECT_THAT(general, HasSubstr(fmt::format("\n  {} ", command.name)));
    const std::string help = succeed(fmt::format("pulvinar {} -h", command.name)).out;
    EXPECT_THAT(help, HasSubstr("Examples:"));
    for (const options::Option* option : command.options) {
      EXPECT_THAT(help, HasSubstr(fmt::format("--{}", option->name)));
    }
  }
}

TEST_F(Usage, EveryExampleParses) {
  for (const cli::Command& command : cli::commands()) {
    for (const cli::Example& example : command.examples) {
      std::string unquoted(example.command_line);
      std::erase(unquoted, '\'');
      const std::vector<std::string> line = words(unquoted);
      EXPECT_EQ(line.at(1), command.name);
      EXPECT_NO_THROW(cli::parse_command_line(command, std::span(line).subspan(2)))
          << example.command_line;
    }
  }
}

TEST_F(Usage, FlagsWinOverTheConfigFileWhereverTheyStand) {
  write_file("c.toml", "inputs = ['a.mp4']\nsize = 99\nopacity = 0.1\noverwrite = true");
  const options::Settings settings =
      parse_run("--opacity=0.9 --config c.toml --overwrite=false b.mp4").settings;
  EXPECT_EQ(settings.opacity, 0.9);
  EXPECT_FALSE(settings.overwrite);
  EXPECT_EQ(settings.size, models::SizeRequest(models::LongerSide{99}));
  EXPECT_THAT(settings.inputs, ElementsAre("b.mp4"));
  EXPECT_THAT(parse_run("--config c.toml").settings.inputs, ElementsAre("a.mp4"));
}

TEST_F(Usage, OperandsStayAsTheyAreWritten) {
  const options::Settings settings = parse_run("[a,b] -yo [c,d] - --meta - e,f -- -g --h").settings;
  EXPECT_THAT(settings.inputs, ElementsAre("[a,b]", "-", "e,f", "-g", "--h"));
  EXPECT_EQ(settings.output, "[c,d]");
  EXPECT_EQ(settings.meta, "-");
  EXPECT_TRUE(settings.overwrite);
}

TEST_F(Usage, AWrongCommandIsOneLineAndStatusTwo) {
  write_file("clip.mp4", "");
  expect_error("pulvinar", 2, "pulvinar --help");
  expect_error("pulvinar rnu clip.mp4", 2, "did you mean 'run'?");
  expect_error("pulvinar clip.mp4", 2, "put 'run' before clip.mp4");
  expect_error("pulvinar run", 2, "no input");
  expect_error("pulvinar devices gpu", 2, "leave 'gpu' out");
}

TEST_F(Usage, AWrongOptionIsOneLineAndStatusTwo) {
  write_y4m("-a.y4m");
  write_file("bad.toml", "\nveiw = 'map'");
  const std::string run = "pulvinar run ./-a.y4m ";
  expect_error(run + "--opactiy=1", 2, "unknown option --opactiy; did you mean --opacity?");
  expect_error(run + "-overwrite", 2, "did you mean --overwrite?");
  expect_error(run + "out.mp4", 2, "put -o before it");
  expect_error(run + "--opacity 2", 2, "--opacity: '2' is not a number from 0 to 1");
  expect_error(run + "--model gase", 2, "use gaze, classic, novelty or");
  expect_error(run + "--devices gpu", 2, "is not a device");
  expect_error(run + "--serve 70000", 2, "is not an address");
  expect_error(run + "-o", 2, "-o needs a value");
  expect_error(run + "--meta --quiet", 2, "--meta needs a value");
  expect_error(run + "-o ''", 2, "empty");
  expect_error(run + "-o a.mp4 -o b.mp4", 2, "given twice");
  expect_error(run + "-o a.mp4 --codec nonsense", 2, "nonsense");
  expect_error(run + "-o a.nonsense", 2, "nonsense");
  expect_error(run + "--meta - --json", 2, "standard output");
  expect_error(run + "-o ./-a.y4m -y", 2, "is the input");
  expect_error(run + "--config bad.toml", 2, "bad.toml:2: unknown key 'veiw'");
  expect_error(run + "--config none.toml", 2, "none.toml");
  expect_error("pulvinar run -a.y4m", 2, "write ./-a.y4m");
  EXPECT_THAT(files_in(), ElementsAre("-a.y4m", "bad.toml"));
}

TEST_F(Usage, AFailureIsOneLineAndStatusOne) {
  write_y4m("a.y4m");
  write_file("old.mp4", "earlier");
  write_file("text.mp4", "no video");
  expect_error("pulvinar run missing.mp4 -o b.mp4", 1, "missing.mp4");
  expect_error("pulvinar run text.mp4 -yo old.mp4", 1, "text.mp4");
  expect_error("pulvinar run a.y4m -o old.mp4", 1, "--overwrite");
  expect_error("pulvinar run a.y4m -o nowhere/b.mp4", 1, "nowhere/b.mp4");
  expect_error("pulvinar run a.y4m -o b.mp4 --devices cuda:99", 1, "cannot use cuda:99");
  expect_error("pulvinar --version >/dev/full", 1, "standard output");
  EXPECT_EQ(read_file("old.mp4"), "earlier");
  EXPECT_THAT(files_in(), ElementsAre("a.y4m", "old.mp4", "text.mp4"));
}

TEST_F(Usage, PasswordsReachNoMessage) {
  const RefusingPort port;
  const std::string url = fmt::format(" rtsp://me:hunter2@127.0.0.1:{}/live", port.number());
  for (const std::string& line : {url, " devices" + url, " run" + url, " run a --size" + url,
                                  " run -v --json --reconnects 0 --meta '{name}'" + url}) {
    const Outcome outcome = shell("pulvinar" + line);
    EXPECT_NE(outcome.status, 0) << line;
    EXPECT_THAT(outcome.err, HasSubstr("127.0.0.1")) << line;
    EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr("hunter2")));
  }
}

TEST_F(Usage, DevicesListsTheCpuAndTheCodecs) {
  const std::string report = succeed("pulvinar devices --json").out;
  EXPECT_EQ(json_at(report, "/schema"), "1");
  EXPECT_EQ(json_at(report, "/devices/0/id"), "cpu");
  EXPECT_THAT(json_at(report, "/decoders"), HasSubstr("h264"));
  const std::string page = succeed("pulvinar devices").out;
  EXPECT_THAT(page, HasSubstr(json_at(report, "/devices/0/instruction_sets/0")));
  EXPECT_THAT(page, HasSubstr(json_at(report, "/gpu_problem") == "null" ? "cuda:" : "unusable: "));
}

}  // namespace
}  // namespace pulvinar::test
