package dev.skewscope.collectors.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.skewscope.model.error.BadInputException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Certificates and private keys from PEM files. */
final class PemReader {
  private static final int MAX_FILE_BYTES = 4 << 20;
  private static final Pattern CERTIFICATE_PATTERN =
      Pattern.compile("-----BEGIN CERTIFICATE-----([^-]*)");
  private static final Pattern KEY_PATTERN =
      Pattern.compile("-----BEGIN (\\w+ )?PRIVATE KEY-----([^-]*)");

  private PemReader() {}

  static List<X509Certificate> readCertificates(Path file) {
    List<X509Certificate> certificates = new ArrayList<>();
    try {
      CertificateFactory factory = CertificateFactory.getInstance("X.509");
      for (Matcher block = CERTIFICATE_PATTERN.matcher(readFile(file)); block.find(); ) {
        var encoded = new ByteArrayInputStream(Base64.getMimeDecoder().decode(block.group(1)));
        certificates.add((X509Certificate) factory.generateCertificate(encoded));
      }
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new BadInputException(file + " contains an invalid certificate.", e);
    }
    if (certificates.isEmpty()) {
      throw new BadInputException(file + " contains no PEM certificate (BEGIN CERTIFICATE).");
    }
    return certificates;
  }

  static PrivateKey readPrivateKey(Path file, X509Certificate certificate) {
    String text = readFile(file);
    Matcher block = KEY_PATTERN.matcher(text);
    if (!block.find()) {
      throw new BadInputException(file + " contains no PEM private key; name one with --key.");
    } else if (text.contains("ENCRYPTED PRIVATE KEY") || text.contains("4,ENCRYPTED")) {
      throw new BadInputException(
          file + " is encrypted. Pass it decrypted: --key <(openssl pkey -in " + file + ")");
    }
    try {
      byte[] key = Base64.getMimeDecoder().decode(block.group(2));
      return KeyFactory.getInstance(certificate.getPublicKey().getAlgorithm())
          .generatePrivate(
              new PKCS8EncodedKeySpec(block.group(1) == null ? key : toPkcs8(key, certificate)));
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new BadInputException(file + " is damaged, or is not the certificate's key.", e);
    }
  }

  // The JDK reads only PKCS #8, which is an RSA or EC key prefixed with the algorithm identifier.
  private static byte[] toPkcs8(byte[] key, X509Certificate certificate) {
    byte[] publicKey = certificate.getPublicKey().getEncoded();
    int algorithmOffset = publicKey[1] < 0 ? 2 + (publicKey[1] & 0x7F) : 2;
    var content = new ByteArrayOutputStream();
    content.writeBytes(new byte[] {2, 1, 0});
    content.writeBytes(
        Arrays.copyOfRange(
            publicKey, algorithmOffset, algorithmOffset + 2 + publicKey[algorithmOffset + 1]));
    content.writeBytes(encodeDerElement(0x04, key));
    return encodeDerElement(0x30, content.toByteArray());
  }

  private static byte[] encodeDerElement(int tag, byte[] content) {
    var der = new ByteArrayOutputStream();
    der.write(tag);
    int lengthBytes = content.length < 0x80 ? 0 : content.length < 0x100 ? 1 : 2;
    if (lengthBytes > 0) {
      der.write(0x80 + lengthBytes);
    }
    if (lengthBytes == 2) {
      der.write(content.length >> 8);
    }
    der.write(content.length);
    der.writeBytes(content);
    return der.toByteArray();
  }

  private static String readFile(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return new String(in.readNBytes(MAX_FILE_BYTES), ISO_8859_1);
    } catch (NoSuchFileException e) {
      throw new BadInputException("Cannot read " + file + ": there is no such file.", e);
    } catch (AccessDeniedException e) {
      throw new BadInputException("Cannot read " + file + ": permission denied.", e);
    } catch (IOException e) {
      throw new BadInputException("Cannot read " + file + ": " + e.getMessage() + ".", e);
    }
  }
}
