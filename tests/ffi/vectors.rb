# frozen_string_literal: true

# Makes the calls that crates/xtask/src/bindings/ffi.rs lists, and prints each answer.

require_relative 'bloomwire'

def bytes(word) = [word[1..]].pack('H*')
def key(words) = words.one? ? bytes(words[0]) : (Integer(words[0]) << 32) + Integer(words[1])

filter = nil
File.foreach(ARGV.fetch(0)) do |line|
  verb, *words = line.split
  puts case verb
       when 'open' then !(filter = Bloomwire::Filter.from_bytes(*words.map { |word| bytes(word) })).nil?
       when 'clear' then filter.clear.zero?
       when 'write' then filter.to_bytes.unpack1('H*')
       when 'insert' then filter.insert(key(words))
       else filter.include?(key(words))
       end
rescue Bloomwire::Error => e
  puts e.message[/[^:]*/]
end
