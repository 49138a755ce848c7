package dev.switchback.system.console;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Ports;
import dev.switchback.harness.Unchecked;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.logging.LoggingPreferences;

/** Debian's headless Chromium. Both programs are named, so Selenium downloads nothing. */
final class Browser implements AutoCloseable {
  private static final Path SCREENSHOTS = Path.of("target/screenshots");
  private static final int MOST_TABS = 40;

  private final ChromeDriver driver;

  Browser() {
    LoggingPreferences logs = new LoggingPreferences();
    logs.enable(LogType.BROWSER, Level.WARNING);
    ChromeOptions options =
        new ChromeOptions()
            .setBinary("/usr/bin/chromium")
            .addArguments(
                "--headless",
                // Chromium's own sandbox does not start as root, which CI is.
                "--no-sandbox",
                "--disable-gpu",
                "--disable-dev-shm-usage",
                "--disable-component-update",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    options.setCapability(ChromeOptions.LOGGING_PREFS, logs);
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(new File("/usr/bin/chromedriver"))
                .usingPort(Ports.free())
                .build(),
            options);
  }

  void useDesktop() {
    emulate(1280, 900, false);
  }

  void usePhone() {
    emulate(375, 740, true);
  }

  private void emulate(int width, int height, boolean phone) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1.5, "mobile", phone));
    driver.executeCdpCommand("Emulation.setTouchEmulationEnabled", Map.of("enabled", phone));
    driver.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of(
            "features",
            List.of(Map.of("name", "prefers-color-scheme", "value", phone ? "dark" : "light"))));
  }

  void open(String url) {
    driver.get(url);
  }

  WebElement find(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  void click(String selector) {
    eventually(
        () -> {
          assertThat(find(selector).isEnabled()).isTrue();
          find(selector).click();
        });
  }

  /** Waits until the element shows all of these. */
  void awaitText(String selector, String... texts) {
    eventually(() -> assertThat(find(selector).getText()).contains(texts));
  }

  /** Types into whatever has the focus. */
  void press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  /** The name that a screen reader gives to what has the focus. */
  String focused() {
    return driver.switchTo().activeElement().getAccessibleName();
  }

  void tabTo(String name) {
    for (int tabs = 0; tabs < MOST_TABS && !focused().equals(name); tabs++) {
      press(Keys.TAB);
    }
    assertThat(focused()).isEqualTo(name);
  }

  Object evaluate(String expression) {
    return driver.executeScript("return " + expression);
  }

  /** Script errors and breaches of the content security policy since the last call. */
  List<String> complaints() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .filter(message -> !message.matches(".*/v1/\\S+ - Failed to load resource.*"))
        .toList();
  }

  void screenshot(String name) {
    Unchecked.run(() -> Files.createDirectories(SCREENSHOTS));
    Unchecked.run(
        () ->
            Files.write(
                SCREENSHOTS.resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES)));
  }

  @Override
  public void close() {
    driver.quit();
  }
}
