-- Stands in for the guard's two modules that need nginx's timers. Each call is a batch of its own, sent at once.

---@param later function[] gets the deferred writes, for the spec to run
return function(later)
  package.loaded["switchback.guard.batches"] = {
    new = function(send)
      return {
        submit = function(_, call)
          local reply, err, sent = send({ call })
          return { reply = reply, err = err, sent = sent }, 1
        end,
      }
    end,
  }
  package.loaded["switchback.guard.deferred"] = {
    new = function()
      return {
        add = function(_, write)
          later[#later + 1] = write
        end,
      }
    end,
  }
end
