package dev.tutti.cli;

import dev.tutti.cli.launcher.RankJvm;
import dev.tutti.launch.Setting;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The options that {@code run} and {@code exec} share. */
final class RankOptions {
  @Option(names = "-x", paramLabel = "K=V", description = "Sets an environment variable.")
  Map<String, String> environment = new LinkedHashMap<>();

  @Option(
      names = "-J",
      paramLabel = "FLAG",
      description = "A JVM flag; %%r is replaced by the rank.")
  List<String> jvmFlags = new ArrayList<>();

  @Option(
      names = {"-cp", "--class-path"},
      paramLabel = "PATH",
      description = "The program's classes and libraries.")
  List<String> classPaths = new ArrayList<>();

  @Parameters(index = "0", paramLabel = "PROGRAM", description = "A .java file, a jar or a class.")
  String program = "";

  @Parameters(index = "1..*", paramLabel = "ARG", description = "The program's arguments.")
  List<String> arguments = new ArrayList<>();

  private final Map<Setting, OptionSpec> settingOptions = new EnumMap<>(Setting.class);

  RankJvm createRankJvm() {
    var jvm = new RankJvm();
    settingOptions.forEach((setting, option) -> {
      if (!option.stringValues().isEmpty()) {
        jvm.putSetting(setting, String.join(" ", option.stringValues()));
      }
    });
    environment.forEach(jvm::putEnvironmentVariable);
    jvmFlags.forEach(jvm::addFlag);
    classPaths.forEach(jvm::addClassPath);
    return jvm;
  }

  /** Adds an option for each setting, and passes all arguments after PROGRAM to the program. */
  @Spec(Spec.Target.MIXEE)
  void addSettingOptions(CommandSpec command) {
    command.parser().stopAtPositional(true);
    for (Setting setting : Setting.values()) {
      var option =
          OptionSpec.builder(setting.option())
              .paramLabel(setting.form().label())
              .description(setting.description())
              .type(setting.form() == Setting.Form.SPECS ? String[].class : String.class)
              .build();
      command.addOption(option);
      settingOptions.put(setting, option);
    }
  }
}
