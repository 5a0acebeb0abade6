// The little that the layer needs to know of the SDK's protobuf messages.

export interface Message {
  serializeBinary(): Uint8Array;
}

export interface MessageClass {
  new (): Message;
  deserializeBinary(bytes: Uint8Array): Message;
}

/** One method in a generated description of a service. */
export interface Method {
  /** Such as `/pulumirpc.ResourceMonitor/Invoke`. */
  path: string;
  requestType: MessageClass;
  responseType: MessageClass;
}

export type Service = Record<string, Method>;

export interface Status {
  code?: number;
  details?: string;
}

export type Respond = (error: Status | null, response?: Message) => void;

const VARINT = 0;
const DELIMITED = 2;

/** Reads a boolean field from a response, which the SDK may be too old to know of. */
export function hasFlag(bytes: Uint8Array, field: number): boolean {
  let offset = 0;
  const varint = (): number => {
    let value = 0;
    for (let scale = 1; offset < bytes.length; scale *= 128) {
      const byte = bytes[offset++] as number;
      value += (byte & 127) * scale;
      if (byte < 128) {
        break;
      }
    }
    return value;
  };
  // No response has a field of any other wire type.
  while (offset < bytes.length) {
    const tag = varint();
    const value = varint();
    if (tag === field * 8 + VARINT) {
      return value !== 0;
    }
    if (tag % 8 === DELIMITED) {
      offset += value;
    }
  }
  return false;
}
