"""WeCom's signature and cipher. Callbacks are answered empty, so nothing is ever encrypted here."""

import base64
import hashlib
import hmac

from slots.spec import WeCom

PADDING_BITS = 256  # WeCom pads to 32 bytes, though AES's block has 16


class Forged(Exception):
    """Not from this company's app, or the Token or EncodingAESKey differs from WeCom's."""


def unseal(app: WeCom, signature: str, timestamp: str, nonce: str, sealed: str) -> bytes:
    """Checks the signature first, so that only WeCom's own ciphertext is ever decrypted."""
    from cryptography.hazmat.primitives import ciphers, padding

    expected = hashlib.sha1("".join(sorted([app.token, timestamp, nonce, sealed])).encode()).hexdigest()
    if not (app.token and app.aes_key and hmac.compare_digest(expected.encode(), signature.encode())):
        raise Forged("The signature does not match the Token.")
    key = base64.b64decode(app.aes_key + "=")
    decryptor = ciphers.Cipher(ciphers.algorithms.AES(key), ciphers.modes.CBC(key[:16])).decryptor()
    unpadder = padding.PKCS7(PADDING_BITS).unpadder()
    try:
        plain = unpadder.update(decryptor.update(base64.b64decode(sealed)) + decryptor.finalize()) + unpadder.finalize()
    except ValueError:
        raise Forged("The message does not match the EncodingAESKey.") from None
    end = 20 + int.from_bytes(plain[16:20], "big")  # 16 random bytes, the length, the message, the company ID
    if plain[end:] != app.corp_id.encode():
        raise Forged("The message is for another company ID.")
    return plain[20:end]
