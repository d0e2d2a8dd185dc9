# Usage: ruby sidekiq_app.rb PORT MODE. Prints "ready" when the workload has reached its steady state.
require "sidekiq"

port, mode = ARGV
ENV["REDIS_URL"] = "redis://127.0.0.1:#{port}"
Redis.silence_deprecations = true
$stdout.sync = true

class AuditEventJob
  include Sidekiq::Worker

  def perform(_payload) = nil
end

if mode == "steady"
  require "sidekiq/cli"
  require "sidekiq/launcher"
  Sidekiq.logger.level = Logger::WARN
  Sidekiq::Launcher.new(Sidekiq.options.merge(queues: ["default"], concurrency: 5)).run
  puts "ready"
  loop do
    AuditEventJob.perform_async("event")
    sleep 0.025
  end
end

batch = {"class" => AuditEventJob, "args" => Array.new(500) { ["e" * 1500] }}
batch["at"] = Time.now.to_f + 3600 if mode == "deferred"
# push_bulk deletes "at" from its argument.
24.times { Sidekiq::Client.push_bulk(batch.dup) }
puts "ready"
