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

/**
 * Debian's Chromium without its toolbar and menus, which take seconds to start. Both programs are
 * named, so Selenium downloads nothing.
 */
final class Browser implements AutoCloseable {
  private static final Path SCREENSHOTS = Path.of("target/screenshots");
  private static final int MOST_TABS = 80;
  private static final int PHONE_WIDTH = 320;
  private static final String BROKEN_WORDS =
      """
      const broken = [];
      const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
      while (texts.nextNode()) {
        if (texts.currentNode.parentElement.closest(".sheet thead")) continue;
        for (const word of texts.currentNode.data.matchAll(/\\b\\w{2,16}\\b/g)) {
          const range = new Range();
          range.setStart(texts.currentNode, word.index);
          range.setEnd(texts.currentNode, word.index + word[0].length);
          if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(word[0]);
        }
      }
      return broken;
      """;

  private final ChromeDriver driver;
  private final Path downloads =
      Unchecked.get(
          () -> Files.createTempDirectory(Path.of("target").toAbsolutePath(), "downloads"));

  Browser() {
    LoggingPreferences logs = new LoggingPreferences();
    logs.enable(LogType.BROWSER, Level.WARNING);
    ChromeOptions options =
        new ChromeOptions()
            .setBinary("/usr/lib/chromium/chromium-headless-shell")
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
    driver.executeCdpCommand(
        "Browser.setDownloadBehavior",
        Map.of("behavior", "allow", "downloadPath", downloads.toString()));
  }

  /** Starts afresh at this address: on a desktop, in English and in UTC, and signed out. */
  void openSignedOut(String url) {
    useDesktop();
    useLanguage("en-US");
    useZone("UTC");
    open(url);
    evaluate("sessionStorage.clear()");
    reload();
  }

  void signIn(String token) {
    press(token, Keys.ENTER);
    eventually(() -> find("#freshness .good"));
  }

  /** From the next {@link #reload}. */
  void useLanguage(String tag) {
    driver.executeCdpCommand(
        "Emulation.setUserAgentOverride", Map.of("userAgent", "Chromium", "acceptLanguage", tag));
  }

  /** From the next {@link #reload}. */
  void useZone(String zone) {
    driver.executeCdpCommand("Emulation.setTimezoneOverride", Map.of("timezoneId", zone));
  }

  void reload() {
    driver.navigate().refresh();
  }

  String address() {
    return driver.getCurrentUrl();
  }

  /** Waits for the file, and takes it out of the folder of downloads. */
  String downloaded(String name) {
    Path file = downloads.resolve(name);
    eventually(() -> assertThat(file).isNotEmptyFile());
    String text = Unchecked.get(() -> Files.readString(file));
    Unchecked.run(() -> Files.delete(file));
    return text;
  }

  /** Nothing scrolls sideways, and no word of up to 16 letters or digits is on two lines. */
  void assertFitsTheScreen() {
    assertThat(evaluate("document.documentElement.scrollWidth")).isEqualTo((long) PHONE_WIDTH);
    assertThat(
            evaluate(
                "[...document.querySelectorAll('dialog')].some((it) => it.scrollWidth > it.clientWidth)"))
        .isEqualTo(false);
    assertThat((List<?>) driver.executeScript(BROKEN_WORDS)).isEmpty();
  }

  void useDesktop() {
    emulate(1280, 900, false);
  }

  void usePhone() {
    emulate(PHONE_WIDTH, 740, true);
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
