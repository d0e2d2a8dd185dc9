package dev.skewscope.cli;

import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.reports.json.Json;
import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import tools.jackson.databind.JsonNode;

/** Headless Chromium, from PATH. With both programs named, Selenium downloads nothing. */
final class Browser implements AutoCloseable {
  /** It warns that it has no typed DevTools client for this browser, which nothing here uses. */
  private static final Logger SELENIUM_LOGGER = Logger.getLogger("org.openqa.selenium");

  private final ChromeDriver driver;

  Browser() {
    SELENIUM_LOGGER.setLevel(Level.SEVERE);
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(TestEnvironment.findExecutable("chromium").toFile())
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    options.setCapability(
        "goog:loggingPrefs",
        Map.of(LogType.BROWSER, Level.ALL.getName(), LogType.PERFORMANCE, Level.ALL.getName()));
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(TestEnvironment.findExecutable("chromedriver").toFile())
                .withTimeout(Duration.ofSeconds(90))
                .build(),
            options);
  }

  /** Opens {@code page} at desktop width, in the light theme, with scripts enabled. */
  void open(Path page) {
    open(page, 1280, true);
  }

  void open(Path page, int width, boolean scriptsEnabled) {
    driver.executeScript("if (location.protocol === 'file:') localStorage.clear()");
    driver.get("about:blank");
    emulateMedia("screen", "light");
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", 900, "deviceScaleFactor", 1, "mobile", false));
    driver.executeCdpCommand(
        "Emulation.setScriptExecutionDisabled", Map.of("value", !scriptsEnabled));
    readConsoleLog();
    readRequestUrls();
    driver.get(page.toUri().toString());
  }

  /** Loads the current URL anew, with its fragment. */
  void reload() {
    driver.navigate().refresh();
  }

  void setDownloadDirectory(Path directory) {
    driver.executeCdpCommand(
        "Browser.setDownloadBehavior",
        Map.of("behavior", "allow", "downloadPath", directory.toString()));
  }

  void emulateMedia(String media, String colorScheme) {
    driver.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of(
            "media",
            media,
            "features",
            List.of(Map.of("name", "prefers-color-scheme", "value", colorScheme))));
  }

  /** The color at the center of each match, with the vision {@code deficiency} emulated. */
  List<Color> readColors(String selector, String deficiency) throws IOException {
    driver.executeCdpCommand("Emulation.setEmulatedVisionDeficiency", Map.of("type", deficiency));
    BufferedImage screenshot =
        ImageIO.read(new ByteArrayInputStream(driver.getScreenshotAs(OutputType.BYTES)));
    driver.executeCdpCommand("Emulation.setEmulatedVisionDeficiency", Map.of("type", "none"));
    return findElements(selector).stream()
        .map(WebElement::getRect)
        .map(box -> new Color(screenshot.getRGB(box.x + box.width / 2, box.y + box.height / 2)))
        .toList();
  }

  /** Also scrolls the element to the center of the window, clear of the page header. */
  WebElement findElement(String selector) {
    WebElement element = driver.findElement(By.cssSelector(selector));
    executeScript("arguments[0].scrollIntoView({block: 'center'})", element);
    return element;
  }

  List<WebElement> findElements(String selector) {
    return driver.findElements(By.cssSelector(selector));
  }

  /** The exact text of each visible match. */
  List<String> getVisibleTexts(String selector) {
    Object texts =
        executeScript(
            """
            return [...document.querySelectorAll(arguments[0])]
              .filter(element => element.checkVisibility()).map(element => element.textContent)
            """,
            selector);
    return ((List<?>) texts).stream().map(String::valueOf).toList();
  }

  Object executeScript(String script, Object... arguments) {
    return driver.executeScript(script, arguments);
  }

  Actions createActions() {
    return new Actions(driver);
  }

  /** What was logged since the page opened, or since the last call. */
  List<String> readConsoleLog() {
    return readLog(LogType.BROWSER).toList();
  }

  /** The URLs requested since the page opened or the last call, including the page's own. */
  List<String> readRequestUrls() {
    return readLog(LogType.PERFORMANCE)
        .map(Browser::parseEvent)
        .filter(event -> event.path("method").asString().equals("Network.requestWillBeSent"))
        .map(event -> event.at("/params/request/url").asString())
        .filter(url -> !url.startsWith("data:"))
        .toList();
  }

  private Stream<String> readLog(String type) {
    return driver.manage().logs().get(type).getAll().stream().map(LogEntry::getMessage);
  }

  private static JsonNode parseEvent(String message) {
    return Json.MAPPER.readTree(message).path("message");
  }

  @Override
  public void close() {
    driver.quit();
  }
}
