"""WeCom's signature and cipher. Callbacks are answered empty, so nothing is ever encrypted here."""

import base64
import hashlib
import hmac

from slots.spec import WeCom

PADDING_BITS = 256  # WeCom pads to 32 bytes, though AES's block has 16


class Forged(Exception):
    """Not from this company's app, or the Token or EncodingAESKey differs from WeCom's."""


def decrypt(aes_key: str, sealed: bytes) -> bytes:
    """Raises ValueError. WeCom gives its keys in Base64, with or without the last `=`."""
    from cryptography.hazmat.primitives import ciphers, padding

    key = base64.b64decode(aes_key.rstrip("=") + "=")
    decryptor = ciphers.Cipher(ciphers.algorithms.AES(key), ciphers.modes.CBC(key[:16])).decryptor()
    unpadder = padding.PKCS7(PADDING_BITS).unpadder()
    return unpadder.update(decryptor.update(sealed) + decryptor.finalize()) + unpadder.finalize()


def unseal(app: WeCom, signature: str, timestamp: str, nonce: str, sealed: str) -> bytes:
    """Checks the signature first, so that only WeCom's own ciphertext is ever decrypted."""
    expected = hashlib.sha1("".join(sorted([app.token, timestamp, nonce, sealed])).encode()).hexdigest()
    if not (app.token and app.aes_key and hmac.compare_digest(expected.encode(), signature.encode())):
        raise Forged("The signature does not match the Token.")
    try:
        plain = decrypt(app.aes_key, base64.b64decode(sealed))
    except ValueError:
        raise Forged("The message does not match the EncodingAESKey.") from None
    end = 20 + int.from_bytes(plain[16:20], "big")  # 16 random bytes, the length, the message, the company ID
    if plain[end:] != app.corp_id.encode():
        raise Forged("The message is for another company ID.")
    return plain[20:end]
