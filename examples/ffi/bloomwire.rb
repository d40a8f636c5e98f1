# frozen_string_literal: true

require 'fiddle/import'

# Bloomwire for Ruby. Fiddle knows no header, so the library is asked for the handle's size.
module Bloomwire
  # A refusal by the library. Its message starts with the name of the cause.
  class Error < StandardError; end

  # The functions that this file calls, as bloomwire.h declares them.
  module C
    extend Fiddle::Importer
    dlload RUBY_PLATFORM.include?('darwin') ? 'libbloomwire.dylib' : 'libbloomwire.so'
    extern 'size_t bloomwire_size_of(const char *)'
    extern 'char *bloomwire_status_name(int32_t)'
    extern 'char *bloomwire_strerror(int32_t)'
    extern 'int32_t bloomwire_new(void *, uint64_t, double)'
    extern 'int32_t bloomwire_from_bytes(void *, const void *, size_t, const void *)'
    extern 'int32_t bloomwire_insert(void *, const void *, size_t)'
    extern 'int32_t bloomwire_insert_u64(void *, uint64_t)'
    extern 'int32_t bloomwire_contains(void *, const void *, size_t)'
    extern 'int32_t bloomwire_contains_u64(void *, uint64_t)'
    extern 'int32_t bloomwire_clear(void *)'
    extern 'size_t bloomwire_file_len(void *)'
    extern 'int32_t bloomwire_write(void *, void *, size_t)'
    extern 'void bloomwire_free(void *)'
  end

  # A filter. Fiddle lets other threads run during a call, so each call takes a lock.
  class Filter
    ABSENT = 0
    SECRET_BYTES = 16
    INTEGERS = (-(2**63)...(2**64)).freeze

    # An empty filter for this many keys at this false-positive rate.
    def self.create(keys, rate) = new(:bloomwire_new, keys, Float(rate))

    # Checks a file and copies it. The secret is nil for a filter that has none.
    def self.from_bytes(file, secret = nil)
      raise ArgumentError, 'a secret has 16 bytes' if secret && secret.bytesize != SECRET_BYTES

      new(:bloomwire_from_bytes, file, file.bytesize, secret)
    end

    def self.releasing(handle) = proc { C.bloomwire_free(handle) }

    def initialize(constructor, *arguments)
      @lock = Mutex.new
      @handle = Fiddle::Pointer.malloc(C.bloomwire_size_of('bloomwire_filter'), Fiddle::RUBY_FREE)
      call(constructor, *arguments)
      ObjectSpace.define_finalizer(self, Filter.releasing(@handle))
    end

    # Adds a String or an Integer, and tells whether it was new.
    def insert(key) = probe(:bloomwire_insert, key) == ABSENT

    # False if the key is certainly absent, and true if it may be present.
    def include?(key) = probe(:bloomwire_contains, key) != ABSENT

    def clear = call(:bloomwire_clear)

    def to_bytes
      @lock.synchronize do
        file = "\0".b * C.bloomwire_file_len(@handle)
        check(C.bloomwire_write(@handle, file, file.bytesize))
        file
      end
    end

    private

    # Every language hashes text as UTF-8.
    def probe(function, key)
      return call(:"#{function}_u64", key % (2**64)) if key.is_a?(Integer) && INTEGERS.cover?(key)
      raise ArgumentError, "#{key.inspect} is not a key" unless key.is_a?(String)

      bytes = key.encoding == Encoding::BINARY ? key : key.encode(Encoding::UTF_8)
      call(function, bytes, bytes.bytesize)
    end

    def call(function, *arguments) = check(@lock.synchronize { C.public_send(function, @handle, *arguments) })

    # Every status passes through here, so that no error can read as "absent".
    def check(status)
      raise Error, "#{C.bloomwire_status_name(status)}: #{C.bloomwire_strerror(status)}" if status.negative?

      status
    end
  end
end
